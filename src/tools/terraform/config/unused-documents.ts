import { posix } from "node:path";
import { references } from "../../../hcl/references.ts";
import type { Range } from "../../../hcl/syntax/tree.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import { isUnitFile } from "../terragrunt/units.ts";
import { allArguments } from "./block.ts";
import { ModuleCache } from "./module-cache.ts";

/** The providers work these out by themselves, and call no cloud. */
const DOCUMENT = /^data\.(aws_iam_policy_document|google_iam_policy)\./;

/** The policy documents of a file that nothing in its module refers to. No other module can name a data source. */
export async function unusedDocuments(snapshot: Snapshot, file: string): Promise<Range[]> {
  const module = await new ModuleCache().module(snapshot, posix.dirname(file)).promise;
  const documents = [...module.resources].filter(([address, block]) => block.file === file && DOCUMENT.test(address));
  if (documents.length === 0 || module.faults.length > 0) return [];
  const blocks = module.codeFiles.flatMap(({ configBlocks }) => configBlocks);
  const used = new Set(
    blocks
      .flatMap(allArguments)
      .flatMap(({ expression }) => references(expression).map(({ path }) => path.slice(0, 3).join("."))),
  );
  // JSON can have several blocks on a line.
  const unused = documents.filter(([address]) => !used.has(address) && !file.endsWith(".json"));
  if (unused.length === 0 || mayJoinOtherCode(snapshot, file)) return [];
  return unused.map(([, { range }]) => range);
}

/** A link puts the file in another module, and Terragrunt lays a unit's own and generated files over its module. */
function mayJoinOtherCode({ linkedPaths, files }: Snapshot, file: string): boolean {
  return [...linkedPaths.values()].includes(file) || [...files.keys()].some(isUnitFile);
}
