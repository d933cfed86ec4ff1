import { posix } from "node:path";
import { fault, UserError } from "../../core/errors.ts";
import { countedCache, parseCache } from "../../source/parse-cache.ts";
import { readText, type Snapshot } from "../../source/snapshot.ts";
import { parseYaml, type YamlDocument } from "../../source/yaml.ts";
import { CONTROLLERS } from "../controllers.ts";
import { mentionsAccess } from "./access.ts";
import { groupsIn } from "./metadata.ts";

/** What a file's text shows without parsing it. */
export interface Scan {
  readonly groups: ReadonlySet<string>;
  /** The API groups of the custom kinds that its templates expand. See `Controller.templates`. */
  readonly serves: readonly string[];
  /** Names a cloud controller. */
  readonly controllers: boolean;
  readonly access: boolean;
  readonly templated: boolean;
  /** Gives Flux values for placeholders. */
  readonly substitutes: boolean;
  /** Holds an object of Flux or Argo CD that deploys something, or the source of one. */
  readonly deploys: boolean;
  /** Names a ConfigMap for Flux to take values from, for a folder or chart that may be of this repository. */
  readonly takesValues: boolean;
  /** Holds or generates a ConfigMap or a Secret. */
  readonly holdsValues: boolean;
}

const UNREADABLE: Scan = {
  groups: new Set(),
  serves: [],
  controllers: true,
  access: true,
  templated: false,
  substitutes: false,
  deploys: false,
  takesValues: false,
  holdsValues: false,
};

const DEPLOYS = /\.toolkit\.fluxcd\.io\/v|argoproj\.io\/v/;
const DEPLOYER_KIND = /kind["']?: *["']?(Kustomization|HelmRelease|GitRepository|Application(Set)?)\b/;
const HOLDS_VALUES = /^kind: *["']?(ConfigMap|Secret)\b|^configMapGenerator:/m;

// Keyed by blob hash, so base, head and later pull requests share the work.
const scans = countedCache<Scan>(100_000);
const texts = parseCache<string>(32_000_000);
const parses = parseCache<YamlDocument[]>(16_000_000);

export async function textOf(snapshot: Snapshot, path: string): Promise<string> {
  const hash = snapshot.files.get(path) ?? "";
  const text =
    texts.get(hash) ??
    (await readText(snapshot, path).catch((error: NodeJS.ErrnoException) => {
      throw error.code === "ERR_ENCODING_INVALID_ENCODED_DATA" ? new UserError("it is not saved as UTF-8") : error;
    }));
  texts.set(hash, text, { size: text.length + 1 });
  return text;
}

/** A file that cannot be read could hold anything. */
export async function scanOf(snapshot: Snapshot, path: string): Promise<Scan> {
  const hash = snapshot.files.get(path) ?? "";
  const known = scans.get(hash);
  if (known) return known;
  const text = await textOf(snapshot, path).catch(fault);
  if (text instanceof UserError) return UNREADABLE;
  const scan = scanText(text);
  scans.set(hash, scan);
  return scan;
}

export function scanText(text: string): Scan {
  const controllers = CONTROLLERS.some(({ mention }) => mention.test(text));
  return {
    // A slice of a string keeps the whole string alive; a clone does not.
    groups: structuredClone(groupsIn(text)),
    serves: structuredClone(CONTROLLERS.flatMap(({ templates }) => templates?.servedGroups(text) ?? [])),
    controllers,
    access: controllers && mentionsAccess(text),
    templated: /\{\{|\{%/.test(text),
    substitutes: text.includes("postBuild"),
    deploys: DEPLOYS.test(text) && DEPLOYER_KIND.test(text),
    takesValues: text.includes("substituteFrom") || (text.includes("valuesFrom") && text.includes("GitRepository")),
    holdsValues: HOLDS_VALUES.test(text),
  };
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

/** The folders around a path, from its own up to `.`. */
export function foldersAround(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "." ? ["."] : [folder, ...foldersAround(folder)];
}
