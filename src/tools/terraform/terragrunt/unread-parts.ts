import { posix } from "node:path";
import { hashOf } from "../../../core/json.ts";
import { code } from "../../../core/text.ts";
import { attempt } from "../../../hcl/errors.ts";
import { toJson } from "../../../hcl/json.ts";
import type { UnreadInput } from "../../project.ts";
import { isCodeFile } from "../config/module.ts";
import { isDataFile } from "../evaluation/files.ts";
import { prefixOf, type Run } from "../evaluation/run.ts";
import type { GeneratedFile } from "./generate.ts";
import type { Unit } from "./unit.ts";

const CLOUD_COMMAND = /(?<![\w.-])(aws|gcloud|gsutil|bq)[ "]/;
const SETUP_FILE = /provider|backend|versions/;

/** Code that is not known, and is named as if it only set up providers or the backend. */
export function isUnknownSetup({ parsed, name }: GeneratedFile): boolean {
  return !parsed && isCodeFile(name) && SETUP_FILE.test(name);
}

export function unreadParts(unit: Unit, holdsAccess: boolean): UnreadInput[] {
  return [
    ...unreadGeneratedFiles(unit),
    ...unreadHooks(unit),
    ...(holdsAccess ? [...unreadExclusion(unit), ...unreadSetup(unit)] : []),
  ];
}

/** A new unit's providers say nothing of access, but an edit of them may move it to another account. */
function unreadSetup({ generated }: Unit): UnreadInput[] {
  return generated.filter(isUnknownSetup).map(({ label, contents, setting }) => ({
    file: setting.file,
    line: setting.range.line,
    id: `generate ${label}`,
    fingerprint: hashOf(contents),
    onlyEdits: hashOf(contents),
    cause: "unknown",
    reason: `${code(`generate "${label}"`)} writes other providers or another backend, whose text is not known. Review it by hand`,
  }));
}

/** The hooks that run a cloud's own command line. */
function unreadHooks({ config }: Unit): UnreadInput[] {
  return (config.settings("terraform").get("") ?? []).flatMap(({ owner, blocks }) =>
    blocks.flatMap(({ type, labels, file, range, arguments: given }): UnreadInput[] => {
      const execute = type.endsWith("_hook") ? given.get("execute") : undefined;
      if (!execute) return [];
      const command = JSON.stringify(attempt(() => toJson(owner.evaluate(execute) ?? null)) ?? execute.expression);
      if (!CLOUD_COMMAND.test(command)) return [];
      const id = `${type} "${labels[0]}"`;
      const reason = `${code(id)} runs a command that may change access. Review it by hand`;
      return [{ file, line: range.line, id, fingerprint: hashOf(command), cause: "unsupported", reason }];
    }),
  );
}

/** A unit is planned as if it were applied, so an edit that starts or stops its applies would otherwise show nothing. */
function unreadExclusion({ config, span }: Unit): UnreadInput[] {
  const setting = config.settings("exclude").get("")?.at(-1);
  const values = [() => config.argument("skip"), () => setting?.get("if")].map((get) =>
    attempt(() => toJson(get() ?? false)),
  );
  if (values.every((value) => value === false)) return [];
  const reason = `Terragrunt may skip ${code(config.folder)}, which is planned as if it were applied. Review its access by hand`;
  const position = setting ? { file: setting.file, line: setting.range.line } : { file: span.file, line: span.line };
  return [{ ...position, id: "exclude", fingerprint: hashOf(values), cause: "unsupported", reason }];
}

/** The generated files that could hold or feed access and were not read. */
function unreadGeneratedFiles({ generated }: Unit): UnreadInput[] {
  return generated
    .filter((file) => !file.parsed && !isUnknownSetup(file) && !posix.basename(file.name).startsWith("."))
    .map(({ label, name, contents, setting }) => ({
      file: setting.file,
      line: setting.range.line,
      id: `generate ${label}`,
      fingerprint: hashOf([name, contents]),
      cause: "unknown",
      reason: `The file that ${code(`generate "${label}"`)} writes cannot be read as Terraform code. Review it by hand`,
      hides: "all",
    }));
}

/** The scripts that `run_cmd` names, and the data files around the unit that those mention. */
export function filesBehindUnknowns(run: Run): string[] {
  const { snapshot, moduleCache, root } = run.spec;
  const scripts = [...run.scripts].map((path) => run.need(moduleCache.file(snapshot, path)));
  const text = scripts.map((content) => (content instanceof Uint8Array ? Buffer.from(content).toString() : "")).join();
  const names = new Set((text.match(/[\w.-]{1,100}/g) ?? []).filter(isDataFile));
  const around = root.split("/").map((_, index, steps) => prefixOf(posix.join(".", ...steps.slice(0, index + 1))));
  const mentioned = ["", ...around].flatMap((prefix) => [...names].map((name) => prefix + name));
  return [...run.scripts, ...mentioned.filter((path) => snapshot.files.has(path))];
}
