import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { Parser } from "tar";
import { UserError } from "../../../core/errors.ts";
import { FILE_MODE, LINK_MODE, resolveLinks, type TreeEntry } from "../../../source/links.ts";
import { blobHash, type Snapshot } from "../../../source/snapshot.ts";

export interface Unpacked {
  readonly snapshot: Snapshot;
  readonly bytes: number;
}

const MAX_UNPACKED_BYTES = 96 * 1024 * 1024;

/** Reads a `.tar.gz` that holds one folder, as GitHub makes them. Nothing is written to disk. */
export async function unpack(archive: Buffer, label: string): Promise<Unpacked> {
  const refusal = new UserError(`the archive is damaged, or unpacks to more than ${MAX_UNPACKED_BYTES >> 20} MiB`);
  const tar = await promisify(gunzip)(archive, { maxOutputLength: MAX_UNPACKED_BYTES }).catch(() => undefined);
  // The parser would unpack a second layer of compression with no limit.
  if (tar?.toString("latin1", 257, 262) !== "ustar" || tar[0] === 0x1f) throw refusal;

  const listing: TreeEntry[] = [];
  const blobs = new Map<string, Buffer>();
  const add = (name: string, mode: string, content: Buffer) => {
    const hash = blobHash(content);
    blobs.set(hash, content);
    listing.push({ path: name.slice(name.indexOf("/") + 1), mode, hash });
  };
  await new Promise((resolve, reject) => {
    const parser = new Parser({ strict: true, zstd: false });
    parser.on("entry", (entry) => {
      const chunks: Buffer[] = [];
      entry.on("end", () => {
        if (entry.type === "File") add(entry.path, FILE_MODE, Buffer.concat(chunks));
        if (entry.type === "SymbolicLink") add(entry.path, LINK_MODE, Buffer.from(entry.linkpath ?? ""));
      });
      entry.on("data", (chunk: Buffer) => chunks.push(chunk));
    });
    parser.on("error", () => reject(refusal));
    parser.on("end", resolve);
    parser.end(tar);
  });
  const snapshot = await resolveLinks(label, listing, async ({ hash }) => blobs.get(hash) ?? Buffer.alloc(0));
  return { snapshot, bytes: tar.length };
}
