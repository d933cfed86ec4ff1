import { posix } from "node:path";
import { unique } from "../../access/collections.ts";
import { code } from "../../access/text.ts";
import { isIgnored } from "../../config/projects.ts";
import type { RepositoryConfig } from "../../config/repository.ts";
import type { Gap, Reading } from "../../manifests/reading.ts";
import { readText, type Snapshot } from "../../source/snapshot.ts";
import type { World } from "./worlds.ts";

interface Trees {
  readonly base: Snapshot;
  readonly head: Snapshot;
  readonly changed: readonly string[];
  readonly config: RepositoryConfig;
}

const BLANK_LINE = /^(#.*|---.*|\.\.\.|\[\s*\]|\{\s*\})?$/s;
const OBJECT_KIND = /\bkind["']?\s*:/;

/**
 * Head, with a gap for each Crossplane file whose objects went out of sight rather than away. A reader passes over a
 * file that is ignored or names no controller, so only the two sides together can tell that from a deletion.
 */
export async function withLostFiles(sides: World, trees: Trees): Promise<Reading[]> {
  const addresses = new Set(sides.head.flatMap(({ resources }) => resources.map(({ address }) => address)));
  const reported = new Set(sides.head.flatMap(({ gaps }) => gaps.map(({ file }) => file)));
  const readings = new Map(sides.head.map((reading) => [reading.project.id, reading]));
  for (const earlier of sides.base.filter(({ project }) => project.tool === "crossplane")) {
    const gone = earlier.resources.filter(({ address, span }) => !addresses.has(address) && !reported.has(span.file));
    for (const file of unique(gone.map(({ span }) => span.file))) {
      const loss = trees.head.files.has(file) ? await garbled(file, trees) : movedToIgnored(file, trees);
      if (!loss) continue;
      const hides = { addresses: gone.filter(({ span }) => span.file === file).map(({ address }) => address) };
      const gap = { ...loss, id: `lost ${file}`, fingerprint: trees.head.files.get(loss.file) ?? "", line: 1, hides };
      const later = readings.get(earlier.project.id) ?? { ...earlier, resources: [], gaps: [] };
      readings.set(earlier.project.id, { ...later, gaps: [...later.gaps, gap] });
    }
  }
  return [...readings.values()];
}

const isBlank = (text: string) => text.split("\n").every((line) => BLANK_LINE.test(line.trim()));

type Loss = Pick<Gap, "file" | "cause" | "reason">;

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
