import { posix } from "node:path";
import { isIgnored } from "../../config/projects.ts";
import type { RepositoryConfig } from "../../config/repository.ts";
import { groupBy } from "../../core/collections.ts";
import type { Resource } from "../../core/resource.ts";
import { code } from "../../core/text.ts";
import { readText, type Snapshot } from "../../source/snapshot.ts";
import type { ParsedProject, UnreadInput } from "../../tools/project.ts";
import { parseFile } from "../../tools/terraform/config/files.ts";
import { isCodeFile } from "../../tools/terraform/config/module.ts";
import { addressScopeOf } from "./addresses.ts";
import type { ProjectGroup } from "./project-groups.ts";

interface Trees {
  readonly base: Snapshot;
  readonly head: Snapshot;
  readonly changed: readonly string[];
  readonly config: RepositoryConfig;
}

const BLANK_LINE = /^(#.*|---.*|\.\.\.|\[\s*\]|\{\s*\})?$/s;
const OBJECT_KIND = /\bkind["']?\s*:/;

/**
 * Head, with a gap for each file whose resources went out of sight rather than away. A reader passes over a file that
 * is ignored or names no controller, so only the two sides together can tell that from a deletion.
 */
export async function withLostFiles(sides: ProjectGroup, trees: Trees): Promise<ParsedProject[]> {
  const addresses = new Set(
    sides.head.flatMap(({ project, resources }) =>
      resources.map(({ address }) => `${addressScopeOf(project)} ${address}`),
    ),
  );
  const reported = new Set(sides.head.flatMap(({ unreadInputs }) => unreadInputs.map(({ file }) => file)));
  const parsedProjects = new Map(sides.head.map((parsed) => [parsed.project.id, parsed]));
  for (const earlier of sides.base) {
    const { project, resources } = earlier;
    const gone = resources.filter(({ address }) => !addresses.has(`${addressScopeOf(project)} ${address}`));
    for (const [file, lost] of groupBy(gone, ({ span }) => span.file)) {
      const found = project.tool === "terraform" ? await blocksMovedToIgnored(file, lost, trees) : undefined;
      const loss = project.tool === "terraform" || reported.has(file) ? found : await objectsLost(file, lost, trees);
      if (!loss) continue;
      const unreadInput = { ...loss, id: `lost ${file}`, fingerprint: trees.head.files.get(loss.file) ?? "", line: 1 };
      const later = parsedProjects.get(earlier.project.id) ?? { ...earlier, resources: [], unreadInputs: [] };
      parsedProjects.set(earlier.project.id, { ...later, unreadInputs: [...later.unreadInputs, unreadInput] });
    }
  }
  return [...parsedProjects.values()];
}

const isBlank = (text: string) => text.split("\n").every((line) => BLANK_LINE.test(line.trim()));

type Loss = Pick<UnreadInput, "file" | "cause" | "reason" | "hides">;

const hiding = (resources: readonly Resource[]) => ({ addresses: resources.map(({ address }) => address) });

async function objectsLost(file: string, lost: readonly Resource[], trees: Trees): Promise<Loss | undefined> {
  const loss = trees.head.files.has(file) ? await garbled(file, trees) : movedToIgnored(file, trees);
  return loss && { ...loss, hides: hiding(lost) };
}

/** A block has moved if an ignored file of head has its header, and that file of base did not. */
async function blocksMovedToIgnored(file: string, lost: readonly Resource[], trees: Trees): Promise<Loss | undefined> {
  const { base, head, changed, config } = trees;
  for (const path of changed.filter((each) => head.files.has(each) && isCodeFile(each) && isIgnored(config, each))) {
    const [before, after] = await Promise.all([headersIn(base, path), headersIn(head, path)]);
    const moved = lost.filter(({ block }) => {
      const header = block.split(".").slice(0, 2).join(".");
      return head.files.get(path) === base.files.get(file) || (after.has(header) && !before.has(header));
    });
    if (moved.length === 0) continue;
    const reason = `Resources of ${code(file)} moved to ${code(path)}, which the config ignores and Terraform may still apply. To end their access, delete them instead.`;
    return { file: path, cause: "unsupported", reason, hides: hiding(moved) };
  }
  return undefined;
}

/** The addresses of a file's `resource` and `module` blocks. */
async function headersIn(snapshot: Snapshot, path: string): Promise<Set<string>> {
  const blocks = snapshot.files.has(path) ? ((await parseFile(snapshot, path)).body?.blocks ?? []) : [];
  return new Set(blocks.map(({ type, labels }) => (type === "resource" ? labels : [type, ...labels]).join(".")));
}

async function garbled(file: string, { base, head }: Trees): Promise<Loss | undefined> {
  if (base.files.get(file) === head.files.get(file)) return undefined;
  const text = await readText(head, file).catch(() => undefined);
  if (text !== undefined && (OBJECT_KIND.test(text) || isBlank(text))) return undefined;
  const reason = `${code(file)} declared access, and now holds no Kubernetes object. It may be cut short, encrypted, in Git LFS or not saved as UTF-8. Mend the file, or delete it.`;
  return { file, cause: "unreadable", reason };
}

function movedToIgnored(file: string, { base, head, changed, config }: Trees): Loss | undefined {
  const moved = changed.find(
    (path) =>
      head.files.has(path) &&
      (head.files.get(path) === base.files.get(file) || posix.basename(path) === posix.basename(file)) &&
      isIgnored(config, path),
  );
  if (moved === undefined) return undefined;
  const reason = `${code(file)} moved to ${code(moved)}, which the config ignores and the cluster may still apply. To end its access, delete the file instead.`;
  return { file: moved, cause: "unsupported", reason };
}
