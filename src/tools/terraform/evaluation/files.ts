import { posix } from "node:path";
import { getOrCompute, unique } from "../../../core/collections.ts";
import { UserError } from "../../../core/errors.ts";
import { hashOf } from "../../../core/json.ts";
import { literalParts, mayEqual } from "../../../core/symbol.ts";
import { HclError, uncatchable } from "../../../hcl/errors.ts";
import { undecided } from "../../../hcl/functions/builtin.ts";
import type { Files } from "../../../hcl/scope.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import { prefixOf, type Run } from "./run.ts";

/** A file that may set variables, or be given to `file` or `templatefile`. */
export function isDataFile(path: string): boolean {
  return /\.(tfvars|json|ya?ml|tpl|tftpl|tmpl|txt|csv)$/.test(path);
}

/** Where Terragrunt's functions, which give absolute paths, take the top of the repository to be. */
export const CHECKOUT = "/checkout";
const MOUNTED = /^(\.terraform\/modules\/[^/]+)(?:\/(.*))?$/;

function outside(): never {
  throw uncatchable(new HclError("Files outside the repository are not read"));
}

/** Resolves a path that is relative to a folder of the tree, or lies under `CHECKOUT`. */
export function pathInTree(folder: string, given: string): string {
  const isAbsolute = `${given}/`.startsWith(`${CHECKOUT}/`);
  if (!isAbsolute && /^[/~]/.test(given)) outside();
  const path = (isAbsolute ? posix.join(".", given.slice(CHECKOUT.length)) : posix.join(folder, given)).replace(
    /\/$/,
    "",
  );
  return /^\.\.(\/|$)/.test(path) ? outside() : path;
}

/**
 * What the file functions see: the repository from `folder`, and the modules that were downloaded. Without a `folder`
 * paths start where Terraform runs, which for a Terragrunt unit is its module with the unit's own files laid over it.
 */
export function filesOf(run: Run, folder?: string): Files {
  const listings = new Map<string, string[]>();
  const fingerprints = new Map<string, string>();
  const { snapshot: tree, root, unitFile } = run.spec;
  const unit = folder === undefined ? run.unit : undefined;

  /** The places where the path may be, in rising precedence. */
  function places(given: string, asFolder = false): { snapshot: Snapshot; path: string }[] {
    if (unitFile === undefined && given.startsWith("/")) outside();
    const place = (snapshot: Snapshot, from: string, written: string) => {
      const found = pathInTree(from, written);
      const path = asFolder ? prefixOf(found) : found;
      if (snapshot === tree) run.inputs.add(literalParts(path)[0] ?? "");
      return { snapshot, path };
    };
    const [, mount = "", inner = "."] = MOUNTED.exec(posix.normalize(given)) ?? [];
    const mounted = run.mounts.get(mount);
    if (mounted) return [place(mounted, ".", inner)];
    if (!unit || given.startsWith("/")) return [place(tree, folder ?? root, given)];
    const inModule = place(unit.module.snapshot, unit.module.folder, given);
    return posix.normalize(given).startsWith("..") ? [inModule] : [inModule, place(tree, root, given)];
  }
  const locate = (given: string) => places(given).findLast(({ snapshot, path }) => snapshot.files.has(path));

  /** The submodules and broken links that the path leads into, with their targets. */
  const linksTo = (given: string) =>
    (tree.brokenLinks.size > 0 ? places(given.replace(run.cwd, ".")) : []).flatMap(({ snapshot, path }) => {
      const links = [...snapshot.brokenLinks].filter(([link]) => `${path}/`.startsWith(`${link}/`));
      if (snapshot === tree) for (const [link] of links) run.inputs.add(link);
      return links;
    });

  return {
    isElsewhere: (given) => linksTo(given).length > 0,
    read(given) {
      const found = locate(given);
      const content = found && run.need(run.spec.moduleCache.file(found.snapshot, found.path));
      if (content instanceof UserError) throw uncatchable(new HclError(content.message));
      // A file that is still loading is unknown and not missing, so that a loop goes on and asks for all of its files.
      return found && !content ? undecided() : content;
    },
    exists: (given) => locate(given) !== undefined,
    list: (given) =>
      getOrCompute(listings, given, () =>
        unique(
          places(given, true).flatMap(({ snapshot, path }) =>
            [...snapshot.files.keys()].filter((file) => file.startsWith(path)).map((file) => file.slice(path.length)),
          ),
        ),
      ),
    fingerprint: (given) =>
      getOrCompute(fingerprints, given, () => {
        const files = places(given.replace(run.cwd, ".")).flatMap(({ snapshot, path }) => {
          // Where even the extension is unknown, code and documentation are still not what is meant.
          const isLikely = (file: string) =>
            literalParts(path).at(-1) !== "" || isDataFile(file) || (folder !== undefined && file.endsWith(".hcl"));
          return [...snapshot.files].filter(([file]) => isLikely(file) && mayEqual(file, path));
        });
        return hashOf([...files.sort(), ...linksTo(given)]);
      }),
  };
}
