import type { Builtin, Builtins } from "./builtin.ts";
import { CIDR } from "./cidr.ts";
import { CONVERSION } from "./conversion.ts";
import { DATE } from "./date.ts";
import { ENCODING } from "./encoding.ts";
import { FILE } from "./file.ts";
import { FORMAT } from "./format.ts";
import { HASH } from "./hash.ts";
import { LIST } from "./list.ts";
import { MAP } from "./map.ts";
import { NUMERIC } from "./numeric.ts";
import { REGEX } from "./regex.ts";
import { SET } from "./set.ts";
import { STRING } from "./string.ts";
import { STRUCTURED } from "./structured.ts";

function topic(table: Builtins, traits: Pick<Builtin, "cost" | "makesText">): [string, Builtin][] {
  return Object.entries(table).map(([name, builtin]) => [name, { ...traits, ...builtin }]);
}

/** `try` and `can` are not here, because they take expressions and not values. */
export const FUNCTIONS: ReadonlyMap<string, Builtin> = new Map([
  ...topic(LIST, { cost: 4 }),
  ...topic(MAP, { cost: 4 }),
  ...topic(SET, { cost: 20 }),
  ...topic(CONVERSION, { cost: 20 }),
  ...topic(STRING, { cost: 4, makesText: true }),
  ...topic(NUMERIC, { cost: 4, makesText: true }),
  ...topic(FORMAT, { cost: 20, makesText: true }),
  ...topic(REGEX, { cost: 20, makesText: true }),
  ...topic(ENCODING, { cost: 20, makesText: true }),
  ...topic(HASH, { cost: 20, makesText: true }),
  ...topic(STRUCTURED, { cost: 60, makesText: true }),
  ...topic(CIDR, { cost: 60, makesText: true }),
  ...topic(DATE, { cost: 60, makesText: true }),
  ...topic(FILE, { cost: 60, makesText: true }),
]);
