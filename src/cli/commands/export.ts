import { lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Command, Option } from "commander";
import { DEFAULT_REPOSITORY_CONFIG } from "../../config/defaults.ts";
import type { RepositoryConfig } from "../../config/repository.ts";
import { UserError } from "../../core/errors.ts";
import { isAwsAccount } from "../../core/places.ts";
import { code, count, listOf, messageOf, oneLine } from "../../core/text.ts";
import { toCloudFormation } from "../../export/cloudformation.ts";
import { declaredAccess } from "../../export/declared.ts";
import { liveAccess } from "../../export/live.ts";
import { chosen } from "../../export/projects.ts";
import { toTerraform } from "../../export/terraform.ts";
import { EXIT } from "../../report/verdict.ts";
import { type Access, type Export, ExportError } from "../../services/export/inventory.ts";
import { readProjects } from "../../tools/index.ts";
import { type Audience, audienceOf } from "../audience.ts";
import { type CloudSession, connectToCloud } from "../credentials.ts";
import { addReadingOptions, type ReadingFlags, repeatable } from "../flags.ts";
import { configIn, namedConfig } from "../repository-config.ts";
import { planRequest } from "../request.ts";
import type { Shell } from "../shell.ts";
import { openHead } from "../trees.ts";

const TARGETS = { terraform: toTerraform, cloudformation: toCloudFormation };

interface Flags extends ReadingFlags {
  readonly to: keyof typeof TARGETS;
  readonly out: string;
  readonly project?: readonly string[];
  readonly live?: readonly string[];
}

const EXAMPLES = `
Examples:
  latchkey export --to terraform --out iam                      the manifests, with imports for what exists
  latchkey export --to terraform --out iam --live 'role/ci-*'   roles that exist and are declared nowhere`;

export function describe(command: Command): void {
  const named = { pattern: /^!?[^!]/, hint: "Give a name or a glob." };
  addReadingOptions(command)
    .addOption(new Option("--to <tool>", "what to write").choices(Object.keys(TARGETS)).makeOptionMandatory())
    .requiredOption("--out <dir>", "where to write it")
    .addOption(repeatable("--project <glob>", "only the projects with this folder or id", named))
    .addOption(
      repeatable("--live <pattern>", "take what has this name from the cloud, and read no manifests", named).conflicts([
        "offline",
        "head",
        "project",
      ]),
    )
    .option("--offline", "use no credentials and no network, and so write no import blocks")
    .option("--download-modules", "with --offline, still download modules")
    .addHelpText("after", EXAMPLES);
}

export async function run(command: Command, shell: Shell): Promise<number> {
  const flags = command.opts<Flags>();
  if (flags.out === "") throw new UserError("`--out` cannot be empty.");
  const audience = await audienceOf(shell);
  const access = await (flags.live
    ? fromCloud(flags.live, flags, audience, shell)
    : fromManifests(flags, audience, shell));
  const { files, resources, notes } = await render(access, flags, audience);
  writeAll(resolve(shell.cwd, flags.out), files);
  for (const note of [...access.notes, ...notes]) shell.note(oneLine(note));
  shell.print(oneLine(`Wrote ${count(resources, "resource")} to ${code(flags.out)}: ${Object.keys(files).join(", ")}`));
  return EXIT.fine;
}

async function render(access: Access, flags: Flags, { redact }: Audience): Promise<Export> {
  try {
    return await TARGETS[flags.to](access);
  } catch (error) {
    if (!(error instanceof ExportError && redact && access.cloud)) throw error;
    throw new UserError("Some of this access cannot be exported. This log may be public, so it is not named.");
  }
}

async function fromCloud(patterns: readonly string[], flags: Flags, { fork }: Audience, shell: Shell): Promise<Access> {
  if (fork) throw new UserError("This run may be for a fork, so it does not read the cloud.");
  const config = flags.config ? await namedConfig(flags.config, shell) : DEFAULT_REPOSITORY_CONFIG;
  const { connection, identities, region } = await connectToCloud(flags, config, shell);
  shell.progress("Reading the cloud");
  return liveAccess({ patterns, cloud: connection.reader(), identities, region });
}

async function fromManifests(flags: Flags, audience: Audience, shell: Shell): Promise<Access> {
  shell.progress("Reading the manifests");
  const tree = await openHead(flags.head, shell);
  const config = await (flags.config ? namedConfig(flags.config, shell) : configIn(tree.snapshot));
  const live = flags.to === "terraform" ? await liveForImports(flags, config, audience, shell) : undefined;
  const { head, overrides, loadModule, cloud } = await planRequest(
    { flags, base: tree, head: tree, config, audience, live },
    shell,
  );
  const all = await readProjects(head, { config, overrides, loadModule });
  const { parsedProjects, notes } = chosen(all, {
    projects: flags.project,
    accounts: flags.account?.filter(isAwsAccount),
  });
  const access = await declaredAccess(parsedProjects, cloud);
  return { ...access, notes: [...notes, ...access.notes] };
}

/** An export is of use without imports, so credentials are needed only where an account is named. */
async function liveForImports(
  flags: Flags,
  config: RepositoryConfig,
  { fork }: Audience,
  shell: Shell,
): Promise<CloudSession | undefined> {
  const without = (why: string) =>
    void shell.note(
      oneLine(
        `The cloud is not read, so there are no \`import\` blocks, nor values for what the manifests leave to the cloud.${why}`,
      ),
    );
  if (flags.offline || fork) return without("");
  return connectToCloud(flags, config, shell).catch((error: unknown) => {
    if (!(error instanceof UserError) || flags.account) throw error;
    return without(` ${error.message}`);
  });
}

/** Writes every file or none, and overwrites nothing. */
function writeAll(folder: string, files: Export["files"]): void {
  const written: string[] = [];
  try {
    const taken = Object.keys(files).filter((name) => lstatSync(join(folder, name), { throwIfNoEntry: false }));
    if (taken.length > 0) throw new Error(`it already has ${listOf(taken.map(code))}`);
    mkdirSync(folder, { recursive: true });
    for (const [name, text] of Object.entries(files)) {
      writeFileSync(join(folder, name), "", { flag: "wx" });
      written.push(name);
      writeFileSync(join(folder, name), text);
    }
  } catch (error) {
    for (const name of written) rmSync(join(folder, name));
    throw new UserError(`Nothing was written to ${code(folder)}: ${messageOf(error)}`);
  }
}
