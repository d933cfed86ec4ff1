import { posix } from "node:path";
import { UserError } from "../../../core/errors.ts";
import { hashOf } from "../../../core/json.ts";
import { literalParts, mayEqual } from "../../../core/symbol.ts";
import { HclError } from "../../../hcl/errors.ts";
import type { Files } from "../../../hcl/scope.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import { memoized } from "../memoize.ts";
import { prefixOf, type Run } from "./run.ts";

/** A file that may set variables, or be given to `file` or `templatefile`. */
export function isDataFile(path: string): boolean {
  return /\.(tfvars|json|ya?ml|tpl|tftpl|tmpl|txt|csv)$/.test(path);
}

/** What the file functions see: the repository from the root's folder, and the modules that were downloaded. */
export function filesOf(run: Run): Files {
  const listings = new Map<string, string[]>();
  const fingerprints = new Map<string, string>();

  function locate(given: string, asFolder = false): { snapshot: Snapshot; path: string } {
    const [, mount = "", inner = "."] = /^(\.terraform\/modules\/[^/]+)(?:\/(.*))?$/.exec(posix.normalize(given)) ?? [];
    const mounted = run.mounts.get(mount);
    const found = posix.join(...(mounted ? [inner] : [run.spec.root, given])).replace(/\/$/, "");
    if (/^[/~]/.test(given) || /^\.\.(\/|$)/.test(found))
      throw new HclError("Files outside the repository are not read");
    const path = asFolder ? prefixOf(found) : found;
    if (!mounted) run.inputs.add(literalParts(path)[0] ?? "");
    return { snapshot: mounted ?? run.spec.snapshot, path };
  }

  return {
    read(given) {
      const { snapshot, path } = locate(given);
      if (!snapshot.files.has(path)) return undefined;
      const content = run.need(run.spec.moduleCache.file(snapshot, path));
      if (content instanceof UserError) throw new HclError(content.message);
      return content;
    },
    exists(given) {
      const { snapshot, path } = locate(given);
      return snapshot.files.has(path);
    },
    list: (given) =>
      memoized(listings, given, () => {
        const { snapshot, path } = locate(given, true);
        return [...snapshot.files.keys()]
          .filter((file) => file.startsWith(path))
          .map((file) => file.slice(path.length));
      }),
    fingerprint: (given) =>
      memoized(fingerprints, given, () => {
        const { snapshot, path } = locate(given.replace(run.cwd, "."));
        // Where even the extension is unknown, code and documentation are still not what is meant.
        const isLikely = (file: string) => literalParts(path).at(-1) !== "" || isDataFile(file);
        return hashOf([...snapshot.files].filter(([file]) => isLikely(file) && mayEqual(file, path)).sort());
      }),
  };
}
