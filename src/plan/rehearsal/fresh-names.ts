import { mapStrings } from "../../access/json.ts";
import { replaceSymbols, type SymbolInfo, symbol, symbolsIn } from "../../access/symbol.ts";
import type { Resource } from "../../manifests/resource.ts";
import type { World } from "../change/worlds.ts";
import type { Agent } from "./agent.ts";

/** A replacement gets a new generated name or id, so head must not share base's symbol for it. */
export function withFreshNames(world: World, cast: readonly Agent[]): World {
  const fresh = new Map<string, string>();
  for (const { step, base, head } of cast) {
    if (step !== "replace" || !base || !head) continue;
    const old = new Set(ownSymbols(base.resource).map(({ token }) => token));
    for (const { token, kind, label } of ownSymbols(head.resource)) {
      if (kind === "generated" && old.has(token)) fresh.set(token, symbol(`new ${label}`, token, kind));
    }
  }
  if (fresh.size === 0) return world;
  const head = world.head.map((reading) => ({
    ...reading,
    resources: reading.resources.map((resource) => withNames(resource, fresh)),
  }));
  return { base: world.base, head };
}

/** The symbols in its name and id, unless it takes those from another resource. */
function ownSymbols({ fields, uses }: Resource): SymbolInfo[] {
  return ["name", "id"].flatMap((field) => (uses.some((use) => use.field === field) ? [] : symbolsIn(fields[field])));
}

/** The resource with these symbols replaced. */
export function withNames(resource: Resource, names: ReadonlyMap<string, string>): Resource {
  if (names.size === 0 || !symbolsIn(resource.fields).some(({ token }) => names.has(token))) return resource;
  const { fields, redacted } = resource;
  return { ...resource, ...mapStrings({ fields, redacted }, (text) => replaceSymbols(text, names)) };
}
