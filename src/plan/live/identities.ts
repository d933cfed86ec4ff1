import { type Entry, isOpen, type Scope, splitObject } from "../../access/entry.ts";
import type { Kind } from "../../access/kinds.ts";
import { literalParts, symbolsIn } from "../../access/symbol.ts";
import { shortName } from "../../clouds/arn.ts";
import { bucketSetting } from "../../clouds/google/model.ts";
import { wantedBy } from "../../manifests/claims.ts";
import type { Reading } from "../../manifests/reading.ts";
import type { Resource } from "../../manifests/resource.ts";
import type { World } from "../change/worlds.ts";
import { withNames } from "../rehearsal/fresh-names.ts";
import type { Setting } from "../setting.ts";
import type { Survey } from "./survey.ts";

/** Terraform ends a generated name with a timestamp of 18 digits and a counter of 8 hex digits. */
const GENERATED_SUFFIX = /^\d{18}[0-9a-f]{8}$/;
const NAMED_KINDS: readonly Kind[] = ["role", "user", "group", "policy", "inline-policy"];

/** A `generated` symbol that the cloud can put a value to. */
interface Riddle {
  readonly token: string;
  readonly scope?: Scope;
  answer(entries: readonly Entry[]): string | undefined;
}

/** The world with what only the cloud knows filled in: generated names, key ids, and the projects of buckets. */
export async function identify(
  setting: Setting,
  survey: Survey,
): Promise<{ world: World; names: ReadonlyMap<string, string> }> {
  const names = new Map<string, string>();
  const resources = setting.change.agents.flatMap(({ base }) => base?.resource ?? []);
  const buckets = setting.change.agents.flatMap(({ party }) => bucketOf(party.resource) ?? []);
  await survey.read(buckets.flatMap((on) => [bucketSetting(on, "projectNumber"), bucketSetting(on, "projectId")]));

  // An inline policy can only be looked for once its role's name is known, hence the second pass.
  for (let pass = 0; pass < 2; pass += 1) {
    const riddles = resources.flatMap((resource) => riddlesOf(withNames(resource, names)));
    await survey.read(riddles.flatMap(({ scope }) => scope ?? []));
    for (const { token, scope, answer } of riddles) {
      const name = answer(scope ? survey.state.within(scope) : []);
      if (name !== undefined) names.set(token, name);
    }
  }
  if (names.size === 0 && buckets.length === 0) return { world: setting.world, names };
  const refine = (reading: Reading): Reading => ({
    ...reading,
    resources: reading.resources.map((resource) => withBucketProject(withNames(resource, names), survey)),
  });
  return { world: { base: setting.world.base.map(refine), head: setting.world.head.map(refine) }, names };
}

function riddlesOf(resource: Resource): Riddle[] {
  return wantedBy(resource).flatMap((entry): Riddle[] => {
    const { kind, place, on } = entry;
    const name = nameIn(entry);
    const [only, ...more] = symbolsIn(name);
    if (only?.kind !== "generated" || more.length > 0) return [];
    const { token } = only;
    const { importId } = resource.lifecycle;
    if (kind === "kms-alias") return [{ token, scope: entry, answer: ([alias]) => alias && String(alias.value) }];
    if (kind === "kms-key") return importId ? [{ token, answer: () => shortName(importId) }] : [];
    const scope = kind === "inline-policy" ? { kind, place, on, item: [] } : { kind, place, item: [] };
    if (!NAMED_KINDS.includes(kind) || isOpen(scope)) return [];
    const answer = (entries: readonly Entry[]) =>
      onlySuffix(
        entries.map((live) => live.item[0] ?? live.on),
        name,
      );
    return [{ token, scope, answer }];
  });
}

/** The part of an entry that can hold a generated name or id. */
function nameIn({ kind, on, item, value }: Entry): string {
  if (kind === "inline-policy") return item[0] ?? "";
  return kind === "kms-alias" ? String(value) : on;
}

function onlySuffix(candidates: readonly string[], generatedName: string): string | undefined {
  const [prefix = ""] = literalParts(generatedName);
  const suffixes = candidates.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
  const generated = suffixes.filter((suffix) => GENERATED_SUFFIX.test(suffix));
  return generated.length === 1 ? generated[0] : undefined;
}

function bucketOf(resource: Resource): string | undefined {
  const on = wantedBy(resource)[0]?.on;
  return on !== undefined && splitObject(on)[0] === "bucket" ? on : undefined;
}

function withBucketProject(resource: Resource, survey: Survey): Resource {
  const on = bucketOf(resource);
  const [number, id] = (["projectNumber", "projectId"] as const).map(
    (name) => on && survey.state.get(bucketSetting(on, name))?.value,
  );
  if (typeof number !== "string") return resource;
  const googleProject = typeof id === "string" ? id : resource.destination.googleProject;
  return { ...resource, destination: { ...resource.destination, googleProject, googleProjectNumber: number } };
}
