import { mapStrings } from "../../core/json.ts";
import type { Resource } from "../../core/resource.ts";
import { replaceSymbols, type SymbolInfo, symbol, symbolsIn } from "../../core/symbol.ts";
import { inlineName, named, nameOfSymbol } from "../../core/symbol-names.ts";
import type { ProjectGroup } from "./project-groups.ts";
import type { ResourceChange } from "./resource-change.ts";

/** A replacement gets a new generated name or id, so head must not share base's symbol for it. */
export function withFreshNames(projectGroup: ProjectGroup, changes: readonly ResourceChange[]): ProjectGroup {
  const fresh = new Map<string, string>();
  for (const { action, base, head } of changes) {
    if (action !== "replace" || !base || !head) continue;
    const old = new Set(ownSymbols(base.resource).map(({ token }) => token));
    for (const { token, kind, label } of ownSymbols(head.resource)) {
      if (kind !== "generated" || !old.has(token)) continue;
      fresh.set(token, named(symbol(`new ${label}`, token, kind), { name: `new ${inlineName(nameOfSymbol(token))}` }));
    }
  }
  if (fresh.size === 0) return projectGroup;
  const head = projectGroup.head.map((parsed) => ({
    ...parsed,
    resources: parsed.resources.map((resource) => withNames(resource, fresh)),
  }));
  return { base: projectGroup.base, head };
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
