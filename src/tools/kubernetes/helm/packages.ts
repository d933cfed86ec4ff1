import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { getOrCompute } from "../../../core/collections.ts";
import { fault, UserError } from "../../../core/errors.ts";
import { code } from "../../../core/text.ts";
import type { Unpacked } from "../../../source/archive.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import { LIMITS } from "./run.ts";

const byHash = new LRUCache<string, Unpacked>({ maxSize: 100_000_000, sizeCalculation: ({ bytes }) => bytes });

/**
 * The packaged charts (`.tgz`) of one side of a change, and those inside them. A few kilobytes can unpack to 96 MiB, which
 * lie outside the heap that a worker's memory limit covers. So they are counted here, and unpacked one at a time.
 */
export class Packages {
  readonly #opened = new Map<string, Promise<Snapshot>>();
  readonly #inTurn = pLimit(1);
  #bytes = 0;

  /** Rejects with a `UserError`. */
  open(holder: Snapshot, path: string): Promise<Snapshot> {
    const hash = holder.files.get(path) ?? "";
    return getOrCompute(this.#opened, hash, () =>
      this.#inTurn(async () => {
        this.#checkSize();
        const content = byHash.get(hash) ?? (await unpackFile(holder, path));
        byHash.set(hash, content);
        this.#bytes += content.bytes;
        this.#checkSize();
        return content.snapshot;
      }),
    );
  }

  #checkSize(): void {
    const most = LIMITS.packagesMiBPerSnapshot;
    if (this.#bytes > most * 2 ** 20)
      throw new UserError(`the repository's packaged charts unpack to more than ${most} MiB in all`);
  }
}

async function unpackFile(holder: Snapshot, path: string): Promise<Unpacked> {
  const { unpack } = await import("../../../source/archive.ts");
  return unpack(Buffer.from(await holder.read(path)), path, { isWrapped: true }).catch((error) => {
    throw new UserError(`${code(path)} cannot be read: ${fault(error).message}`);
  });
}
