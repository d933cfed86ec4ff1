import { posix } from "node:path";
import { code } from "../../../core/text.ts";
import type { Body } from "../../../hcl/syntax/tree.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { UnreadInput } from "../../project.ts";
import { shapeOf } from "../config/block.ts";
import { parseFile } from "../config/files.ts";
import { prefixOf } from "../evaluation/run.ts";
import type { UnreadFolderInput } from "../projects/unread-folders.ts";
import type { FoundUnit } from "./units.ts";

const STACK = /(^|\/)terragrunt\.stack\.hcl(\.json)?$/;
const OTHER_TOOL = /(^|\/)\.[^/]*$|\.(pkr|pkrvars|nomad|tftest|tofutest|tfmock|tm)\.hcl$|docker-bake[^/]*$/;
const SHARED_BLOCKS = ["locals", "generate", "terraform", "dependency", "include"];

/**
 * An unread input for each stack, and for the files that a stack or a unit whose source is not known may take its
 * inputs from.
 */
export async function unreadTerragruntFiles(
  snapshot: Snapshot,
  paths: readonly string[],
  found: readonly FoundUnit[],
): Promise<UnreadFolderInput[]> {
  const parse = (chosen: readonly string[]) =>
    Promise.all(chosen.map(async (path) => ({ path, body: (await parseFile(snapshot, path)).body })));
  const stacks = await parse(paths.filter((path) => STACK.test(path)));
  const units = [...stacks, ...(await parse(found.filter(({ source }) => !source).map(({ file }) => file)))];
  if (units.length === 0) return [];

  const shared = await parse(
    paths.filter(
      (path) =>
        path.endsWith(".hcl") &&
        !STACK.test(path) &&
        !OTHER_TOOL.test(path) &&
        !found.some(({ file }) => file === path),
    ),
  );
  const feeds = (body: Body | undefined) =>
    !body ||
    body.attributes.some(({ name }) => name === "inputs") ||
    body.blocks.some(({ type }) => SHARED_BLOCKS.includes(type));
  // Units commonly decode a YAML or JSON file that `find_in_parent_folders` finds.
  const mentioned = new Set(JSON.stringify([...units, ...shared]).match(/[\w.-]{1,100}\.(ya?ml|json|tftpl|tpl)(?=")/g));
  const data = paths.filter(
    (path) => mentioned.has(posix.basename(path)) && units.some((unit) => isNear(posix.dirname(unit.path), path)),
  );
  const files = [
    ...stacks,
    ...shared.filter(({ body }) => feeds(body)),
    ...data.map((path) => ({ path, body: undefined })),
  ];
  return files.map(({ path, body }) => ({
    unreadInput: unreadUnit(snapshot, path, body),
    folder: posix.dirname(path),
    input: path,
  }));
}

function unreadUnit(snapshot: Snapshot, path: string, body: Body | undefined): UnreadInput {
  return {
    file: snapshot.realPath(path),
    line: body?.attributes.find(({ name }) => name === "inputs")?.range.line ?? 1,
    id: `terragrunt ${path}`,
    fingerprint: body ? shapeOf(body) : (snapshot.files.get(path) ?? ""),
    cause: "unsupported",
    reason: `${code(path)} may hold or feed access through a Terragrunt stack or unit that is not evaluated. Review it by hand`,
  };
}

function isNear(unit: string, path: string): boolean {
  return path.startsWith(prefixOf(unit)) || prefixOf(unit).startsWith(prefixOf(posix.dirname(path)));
}

/** One of `filesBehindUnknowns`. */
export function unreadScriptFile(snapshot: Snapshot, path: string): UnreadInput {
  return {
    file: snapshot.realPath(path),
    line: 1,
    id: `command ${path}`,
    fingerprint: snapshot.files.get(path) ?? "",
    cause: "unknown",
    reason: `${code(path)} feeds values or providers that Terragrunt works out only when it runs. Review it by hand`,
  };
}
