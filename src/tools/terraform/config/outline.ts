/** What can be told of Terraform code from a search of its text, which costs a small part of parsing it. */
import { fault, UserError } from "../../../core/errors.ts";
import { countedCache } from "../../../source/parse-cache.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import { isLocalSource } from "../modules/source.ts";
import { literalText } from "./block.ts";
import { assembleModule, codeFilesAmong, type ModuleConfig, readCodeFile } from "./module.ts";
import { MAY_READ_OUTSIDE, type OutsideRead, outsideReadsOf } from "./outside-reads.ts";

/** What decides whether a folder is a root and what it may read. Of `unnamed`, only the `terraform` blocks are all there. */
export interface ModuleOutline
  extends Pick<
    ModuleConfig,
    "snapshot" | "folder" | "files" | "variables" | "providers" | "calls" | "unnamed" | "calledFolders" | "faults"
  > {
  /** It may read something besides its own folder, its `calledFolders` and its variable files. */
  readonly reachesOut: boolean;
  readonly outsideReads: readonly OutsideRead[];
  readonly mayBeSensitive: boolean;
  /** Its text has `terraform.workspace` as a key. */
  readonly picksByWorkspace: boolean;
}

interface FileOutline {
  readonly mustParse: boolean;
  readonly mayReadOutside: boolean;
  readonly mayBeSensitive: boolean;
  readonly picksByWorkspace: boolean;
}

/** The blocks that an outline needs, and the `source` that is taken from a file which cannot be parsed. */
const MUST_PARSE = /(?:module|terraform|provider|variable)(?![\w.-])|source"?\s*[=:]\s*"\./;
/** Finds all text that can mark a value sensitive. */
export const MAY_BE_SENSITIVE = /\b(?:sensitive|ephemeral)\b/;
const MAY_REACH_OUT = new RegExp(`${MAY_READ_OUTSIDE.source}|module`);
const PICKS_BY_WORKSPACE = /[[,]\s*terraform\.workspace\s*[\])]/;
const UNKNOWN: FileOutline = { mustParse: true, mayReadOutside: true, mayBeSensitive: true, picksByWorkspace: false };

const outlines = countedCache<FileOutline>(100_000);

/** `paths` are the folder's code files and its broken links to such files. */
export async function outlineModule(
  snapshot: Snapshot,
  folder: string,
  paths: readonly string[],
): Promise<ModuleOutline> {
  const files = await Promise.all(
    codeFilesAmong(paths).map(async (path) => {
      const { mustParse, mayReadOutside, mayBeSensitive, picksByWorkspace } =
        knownOutline(snapshot, path) ?? (await outlineFile(snapshot, path));
      const codeFile = mustParse ? await readCodeFile(snapshot, path) : { path, configBlocks: [] };
      return {
        codeFile,
        mayBeSensitive,
        picksByWorkspace,
        outsideReads: mayReadOutside ? codeFile.configBlocks.flatMap(outsideReadsOf) : [],
      };
    }),
  );
  const module = assembleModule(
    snapshot,
    folder,
    files.map(({ codeFile }) => codeFile),
  );
  const { files: names, variables, providers, calls, unnamed, calledFolders, faults } = module;
  const sources = [...calls.values()].map((call) => literalText(call.arguments.get("source")?.expression) ?? "");
  const outsideReads = files.flatMap((file) => file.outsideReads);
  const reachesOut = outsideReads.length > 0 || !sources.every(isLocalSource);
  return {
    snapshot,
    folder,
    files: names,
    variables,
    providers,
    calls,
    unnamed,
    calledFolders,
    faults,
    reachesOut,
    outsideReads,
    mayBeSensitive: files.some((file) => file.mayBeSensitive),
    picksByWorkspace: files.some((file) => file.picksByWorkspace),
  };
}

/** False if the file calls no module and reads nothing. One search tells, where an outline takes four. */
export async function mayReachOut(snapshot: Snapshot, path: string): Promise<boolean> {
  const known = knownOutline(snapshot, path);
  if (known) return known.mustParse;
  const text = await searchableText(snapshot, path);
  return text === undefined || MAY_REACH_OUT.test(text);
}

/** JSON can spell any word with escapes. */
function knownOutline({ files }: Snapshot, path: string): FileOutline | undefined {
  const hash = files.get(path);
  return hash === undefined || path.endsWith(".json") ? UNKNOWN : outlines.get(hash);
}

async function outlineFile(snapshot: Snapshot, path: string): Promise<FileOutline> {
  const text = await searchableText(snapshot, path);
  if (text === undefined) return UNKNOWN;
  const mayReadOutside = MAY_READ_OUTSIDE.test(text);
  const outline = {
    mustParse: mayReadOutside || MUST_PARSE.test(text),
    mayReadOutside,
    mayBeSensitive: MAY_BE_SENSITIVE.test(text),
    picksByWorkspace: PICKS_BY_WORKSPACE.test(text),
  };
  outlines.set(snapshot.files.get(path) ?? "", outline);
  return outline;
}

/** Only its ASCII is decoded right, which is quickest. Undefined for a file that cannot be read. */
export async function searchableText(snapshot: Snapshot, path: string): Promise<string | undefined> {
  const content = await snapshot.read(path).catch(fault);
  if (content instanceof UserError) return undefined;
  return Buffer.from(content.buffer, content.byteOffset, content.length).toString("latin1");
}
