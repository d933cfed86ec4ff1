import picomatch from "picomatch";
import { type Slot, splitObject } from "../../core/entry.ts";
import { entryKind } from "../../core/kind.ts";
import { parseArn } from "../../policy/arn.ts";
import { type LakeTarget, SETTINGS, targetOf } from "../aws/lakeformation/model.ts";
import { OutOfReach } from "./failure.ts";

/** What the operator's name patterns let through. */
export interface Reach {
  allows(name: string): boolean;
  mayRead(slot: Pick<Slot, "kind" | "on">): boolean;
  mayWrite(slot: Slot): boolean;
}

export function outsidePatterns(): OutOfReach {
  return new OutOfReach("denied", "it is outside the names that the operator allows this repository");
}

export function reachOf(patterns: readonly string[] | undefined): Reach {
  if (!patterns) return { allows: () => true, mayRead: () => true, mayWrite: () => true };
  // With `bash`, a star also matches the slashes in a provider's URL or an alias.
  const anyOf = (globs: string[]) => picomatch(globs.filter(Boolean), { nocase: true, dot: true, bash: true });
  // Left in one list with the others, `!admin` would let every other name through.
  const included = anyOf(patterns.filter((glob) => !glob.startsWith("!")));
  const excluded = anyOf(patterns.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)));
  const allows = (name: string | undefined) => name !== undefined && included(name) && !excluded(name);
  return {
    allows,
    // A key is known by its aliases, which only the KMS reader can look up.
    mayRead: (slot) => isCommon(slot) || slot.on.startsWith("key/") || allows(nameOf(slot)),
    mayWrite: (slot) => allows(nameOf(slot)) && (slot.kind !== "membership" || allows(slot.item[0])),
  };
}

/** These have no name of their own, and decide what everything named can do. Narrowed credentials only read them. */
function isCommon({ kind, on }: Pick<Slot, "kind" | "on">): boolean {
  return kind === "quota" || kind === "google-binding" || on === SETTINGS || on.startsWith("aws-policy/");
}

function nameOf({ kind, on }: Pick<Slot, "kind" | "on">): string | undefined {
  if (isCommon({ kind, on })) return undefined;
  if (entryKind(kind).service === "lakeformation") return lakeName(targetOf({ on }));
  const [type, name] = splitObject(on);
  return type === "policy" ? name.slice(name.lastIndexOf("/") + 1) : name;
}

/** A grant on the catalog or by tag expression reaches every database, so it has no name. */
function lakeName(target: LakeTarget): string | undefined {
  if (target.type === "location") return parseArn(target.arn)?.resource.split("/")[0];
  if (target.type === "tag") return target.tag.key;
  return "database" in target ? target.database : undefined;
}
