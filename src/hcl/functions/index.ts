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

/** These move values about; the others make new text or numbers. */
const REARRANGING = [LIST, MAP, SET, CONVERSION];
const TEXT_MAKING = [STRING, FORMAT, REGEX, NUMERIC, ENCODING, STRUCTURED, HASH, CIDR, DATE, FILE];

function entries(tables: readonly Builtins[], makesText: boolean): [string, Builtin][] {
  return tables.flatMap((table) => Object.entries(table)).map(([name, builtin]) => [name, { makesText, ...builtin }]);
}

/** `try` and `can` are not here, because they take expressions and not values. */
export const FUNCTIONS: ReadonlyMap<string, Builtin> = new Map([
  ...entries(REARRANGING, false),
  ...entries(TEXT_MAKING, true),
]);
