import { type Entry, isOpen, type Scope, splitObject } from "../../core/entry.ts";
import type { Kind } from "../../core/kind.ts";
import type { Resource } from "../../core/resource.ts";
import { literalParts, symbolsIn } from "../../core/symbol.ts";
import { shortName } from "../../policy/arn.ts";
import { bucketSetting } from "../../services/google/model.ts";
import { wantedBy } from "../../tools/claims.ts";
import type { ParsedProject } from "../../tools/project.ts";
import { withNames } from "../diff/fresh-names.ts";
import type { ProjectGroup } from "../diff/project-groups.ts";
import type { SimulationInput } from "../simulate/input.ts";
import type { LiveState } from "./live-state.ts";

/** Terraform ends a generated name with a timestamp of 18 digits and a counter of 8 hex digits. */
const GENERATED_SUFFIX = /^\d{18}[0-9a-f]{8}$/;
const NAMED_KINDS: readonly Kind[] = ["role", "user", "group", "policy", "inline-policy"];

/** A `generated` symbol that the cloud can put a value to. */
interface NameLookup {
  readonly token: string;
  readonly scope?: Scope;
  answer(entries: readonly Entry[]): string | undefined;
}

/** The world with what only the cloud knows filled in: generated names, key ids, and the projects of buckets. */
export async function identify(
  input: SimulationInput,
  liveState: LiveState,
): Promise<{ projectGroup: ProjectGroup; names: ReadonlyMap<string, string> }> {
  const names = new Map<string, string>();
  const resources = input.merge.changes.flatMap(({ base }) => base?.resource ?? []);
  const buckets = input.merge.changes.flatMap(({ latest }) => bucketOf(latest.resource) ?? []);
  await liveState.read(buckets.flatMap((on) => [bucketSetting(on, "projectNumber"), bucketSetting(on, "projectId")]));

  // An inline policy can only be looked for once its role's name is known, hence the second pass.
  for (let pass = 0; pass < 2; pass += 1) {
    const riddles = resources.flatMap((resource) => nameLookupsOf(withNames(resource, names)));
    await liveState.read(riddles.flatMap(({ scope }) => scope ?? []));
    for (const { token, scope, answer } of riddles) {
      const name = answer(scope ? liveState.state.within(scope) : []);
      if (name !== undefined) names.set(token, name);
    }
  }
  if (names.size === 0 && buckets.length === 0) return { projectGroup: input.projectGroup, names };
  const refine = (parsed: ParsedProject): ParsedProject => ({
    ...parsed,
    resources: parsed.resources.map((resource) => withBucketProject(withNames(resource, names), liveState)),
  });
  return {
    projectGroup: { base: input.projectGroup.base.map(refine), head: input.projectGroup.head.map(refine) },
    names,
  };
}

function nameLookupsOf(resource: Resource): NameLookup[] {
  return wantedBy(resource).flatMap((entry): NameLookup[] => {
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

function withBucketProject(resource: Resource, liveState: LiveState): Resource {
  const on = bucketOf(resource);
  const [number, id] = (["projectNumber", "projectId"] as const).map(
    (name) => on && liveState.state.get(bucketSetting(on, name))?.value,
  );
  if (typeof number !== "string") return resource;
  const googleProject = typeof id === "string" ? id : resource.destination.googleProject;
  return { ...resource, destination: { ...resource.destination, googleProject, googleProjectNumber: number } };
}
