import { unique } from "../core/collections.ts";
import type { Resource } from "../core/resource.ts";
import type { SymbolInfo } from "../core/symbol.ts";
import { nameOfSymbol } from "../core/symbol-names.ts";
import { code, listOf } from "../core/text.ts";
import { toolOf } from "../tools/index.ts";
import type { ResourceChange } from "./diff/resource-change.ts";

/** A resource as its author knows it, as a code span. */
export function resourceName(resource: Resource): string {
  return toolOf(resource).wording.resourceName(resource);
}

export function nameOf(change: ResourceChange): string {
  return resourceName(change.latest.resource);
}

/** Two names that differ, even for one address in two roots or one kind and name in two API groups. */
export function namesApart(a: ResourceChange, b: ResourceChange): [string, string] {
  if (a === b || nameOf(a) !== nameOf(b)) return [nameOf(a), nameOf(b)];
  const inFull = ({ latest }: ResourceChange) => toolOf(latest.resource).wording.qualifiedName(latest);
  return [inFull(a), inFull(b)];
}

export function applierName({ managed, latest }: ResourceChange): string {
  return managed ? "Latchkey" : toolOf(latest.resource).name;
}

/** When the tool next repairs what is missing. */
export function nextRunOf({ managed, latest }: ResourceChange): string {
  return managed ? "the next apply" : toolOf(latest.resource).wording.nextRun;
}

/** Fields of the resource, as its manifest spells them. */
export function fieldList({ latest }: ResourceChange, fields: readonly string[]): string {
  const { wording } = toolOf(latest.resource);
  return listOf(fields.map((field) => code(wording.fieldName(field))));
}

/** The values that the symbols come from. Those that are computed from one value name it once. */
export function sourcesOf(symbols: readonly SymbolInfo[], most?: number): string {
  const names = symbols.map(({ token }) => nameOfSymbol(token));
  return listOf(unique(names.map(({ noun, name }) => (noun ? `${noun} ${code(name)}` : code(name)))), most);
}

/** What to do about unknown values that decide a result. */
export const GIVE_A_VALUE = "Give that a value under `variables` or `values` in the config, or review this by hand.";
