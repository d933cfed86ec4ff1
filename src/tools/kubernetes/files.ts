import { LRUCache } from "lru-cache";
import { UserError } from "../../core/errors.ts";
import { readText, type Snapshot } from "../../source/snapshot.ts";
import { parseYaml, type YamlDocument } from "../../source/yaml.ts";
import { groupsIn, mentionsAccess } from "../crossplane/kinds.ts";
import { fault } from "./attempt.ts";

/** What a file's text shows without parsing it. */
export interface Scan {
  readonly groups: ReadonlySet<string>;
  /** The API groups of the composites that its Compositions serve. */
  readonly serves: readonly string[];
  /** Names Crossplane or another cloud controller. */
  readonly controllers: boolean;
  readonly access: boolean;
  readonly templated: boolean;
  /** Gives Flux values for placeholders. */
  readonly substitutes: boolean;
}

const CONTROLLERS =
  /(?:crossplane|upbound)\.io|\bio[./]upbound|forProvider|services\.k8s\.aws|cnrm\.cloud\.google\.com/;
const TYPE_REF = /compositeTypeRef(?=(.{0,400}))/gs;
const UNREADABLE: Scan = {
  groups: new Set(),
  serves: [],
  controllers: true,
  access: true,
  templated: false,
  substitutes: false,
};

// Keyed by blob hash, so base, head and later pull requests share the work.
const scans = new LRUCache<string, Scan>({ max: 100_000 });
const texts = new LRUCache<string, string>({ maxSize: 32_000_000, sizeCalculation: (text) => text.length + 1 });
const parses = new LRUCache<string, YamlDocument[]>({ maxSize: 16_000_000 });

export async function textOf(snapshot: Snapshot, path: string): Promise<string> {
  const hash = snapshot.files.get(path) ?? "";
  const text =
    texts.get(hash) ??
    (await readText(snapshot, path).catch((error: NodeJS.ErrnoException) => {
      throw error.code === "ERR_ENCODING_INVALID_ENCODED_DATA" ? new UserError("it is not saved as UTF-8") : error;
    }));
  texts.set(hash, text);
  return text;
}

/** A file that cannot be read could hold anything. */
export async function scanOf(snapshot: Snapshot, path: string): Promise<Scan> {
  const hash = snapshot.files.get(path) ?? "";
  const known = scans.get(hash);
  if (known) return known;
  const text = await textOf(snapshot, path).catch(fault);
  if (text instanceof UserError) return UNREADABLE;
  const controllers = CONTROLLERS.test(text);
  const scan = {
    // A slice of a string keeps the whole string alive; a clone does not.
    groups: structuredClone(groupsIn(text)),
    serves: structuredClone(
      [...text.matchAll(TYPE_REF)].flatMap(([, written = ""]) => [...groupsIn(written)].slice(0, 1)),
    ),
    controllers,
    access: controllers && mentionsAccess(text),
    templated: /\{\{|\{%/.test(text),
    substitutes: text.includes("postBuild"),
  };
  scans.set(hash, scan);
  return scan;
}

/** Rejects with a `UserError`. */
export async function documentsOf(snapshot: Snapshot, path: string): Promise<YamlDocument[]> {
  const hash = snapshot.files.get(path) ?? "";
  const known = parses.get(hash);
  if (known) return known;
  const text = await textOf(snapshot, path);
  const documents = parseYaml(text);
  parses.set(hash, documents, { size: text.length + 1 });
  return documents;
}
