import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import { DEFAULT_REPOSITORY_CONFIG, REPOSITORY_CONFIG_PATH } from "../../config/defaults.ts";
import { discoverLayouts } from "../../config/discover.ts";
import { starterConfig } from "../../config/starter.ts";
import { UserError } from "../../core/errors.ts";
import { code, count, messageOf } from "../../core/text.ts";
import { EXIT } from "../../report/verdict.ts";
import { readProjects } from "../../tools/index.ts";
import type { Shell } from "../shell.ts";
import { openHead } from "../trees.ts";

export function describe(command: Command): void {
  command.option("--print", `print the config rather than write ${REPOSITORY_CONFIG_PATH}`);
}

export async function run(command: Command, shell: Shell): Promise<number> {
  const { print } = command.opts<{ print?: boolean }>();
  const { snapshot, folder } = await openHead(undefined, shell);
  const file = join(folder, REPOSITORY_CONFIG_PATH);
  if (!print && lstatSync(file, { throwIfNoEntry: false })) {
    throw new UserError(`${code(REPOSITORY_CONFIG_PATH)} exists already. \`--print\` shows what \`init\` would write.`);
  }
  shell.progress("Finding projects");
  const projects = (await readProjects(snapshot, { config: DEFAULT_REPOSITORY_CONFIG })).map(({ project }) => project);
  const rootsOf = (wanted: string) => projects.filter(({ tool }) => tool === wanted).map(({ root }) => root);
  const config = starterConfig(
    discoverLayouts(rootsOf("terraform"), [...snapshot.files.keys()]),
    rootsOf("crossplane"),
  );
  if (print) {
    shell.print(config.trimEnd());
    return EXIT.fine;
  }
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, config, { flag: "wx" });
  } catch (error) {
    throw new UserError(`${code(file)} cannot be written: ${messageOf(error)}`);
  }
  shell.print(`Wrote ${REPOSITORY_CONFIG_PATH} for ${count(projects.length, "project")}. Fill in accounts and actors.`);
  return EXIT.fine;
}
