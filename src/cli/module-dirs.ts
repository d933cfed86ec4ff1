import { existsSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import type { RepositoryConfig } from "../config/repository.ts";
import { askGit } from "../source/git-process.ts";

/**
 * The config's `moduleDirs` as `--module-dir` would give them. The config serves every machine, so a folder that is not
 * there is passed over. In a published run so is one that git tracks, which a pull request could fill or turn into a link.
 */
export async function configuredModuleDirs(
  { moduleDirs }: RepositoryConfig,
  top: string,
  isPublished: boolean,
): Promise<string[]> {
  const mappings: string[] = [];
  for (const [source, written] of Object.entries(moduleDirs)) {
    const directory = resolve(top, written);
    if (existsSync(directory) && !(isPublished && (await isTracked(top, directory))))
      mappings.push(`${source}=${directory}`);
  }
  return mappings;
}

async function isTracked(top: string, directory: string): Promise<boolean> {
  const steps = relative(top, directory).split(sep);
  if (steps[0] === "..") return false;
  const inside = `${steps.join("/")}/`;
  const tracked = ((await askGit(top, ["ls-files", "-z", "--", steps[0] || "."])) ?? "").split("\0").filter(Boolean);
  return tracked.some((path) => inside === "/" || path.startsWith(inside) || inside.startsWith(`${path}/`));
}
