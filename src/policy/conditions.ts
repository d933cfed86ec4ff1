import { hasSymbol, lowerCase } from "../core/symbol.ts";
import type { Condition } from "./document.ts";
import { any, not, type Tristate, toTristate } from "./tristate.ts";
import { contains, equals, hasWildcard, intersect, matches } from "./wildcard.ts";

/** What a request carries, by lower-case key. `null` is a key known to be absent; a key left out is unknown. */
export type Context = ReadonlyMap<string, string | null>;

type Test = (wanted: string, actual: string) => Tristate;

const numeric =
  (compare: (actual: number, wanted: number) => boolean): Test =>
  (wanted, actual) =>
    hasSymbol(wanted) ? "maybe" : toTristate(compare(Number(actual), Number(wanted)));
const ignoringCase: Test = (wanted, actual) => equals(lowerCase(wanted), lowerCase(actual));
const undecided: Test = () => "maybe";

const TESTS = new Map<string, Test>([
  ["stringequals", (wanted, actual) => (wanted.includes("${") ? "maybe" : equals(wanted, actual))],
  ["stringequalsignorecase", ignoringCase],
  ["stringlike", matches],
  ["arnequals", matches],
  ["arnlike", matches],
  ["bool", ignoringCase],
  ["null", ignoringCase],
  ["numericequals", numeric((actual, wanted) => actual === wanted)],
  ["numericlessthan", numeric((actual, wanted) => actual < wanted)],
  ["numericlessthanequals", numeric((actual, wanted) => actual <= wanted)],
  ["numericgreaterthan", numeric((actual, wanted) => actual > wanted)],
  ["numericgreaterthanequals", numeric((actual, wanted) => actual >= wanted)],
  ["dateequals", undecided],
  ["datelessthan", undecided],
  ["datelessthanequals", undecided],
  ["dategreaterthan", undecided],
  ["dategreaterthanequals", undecided],
  ["binaryequals", undecided],
  ["ipaddress", undecided],
]);

interface Operator {
  /** Lower case, without its qualifier, `Not` and `IfExists`. */
  readonly test: string;
  readonly negated: boolean;
  /** It holds for a request that lacks the key. */
  readonly vacuous: boolean;
}

function parseOperator(operator: string): Operator {
  const name = operator.toLowerCase();
  const bare = name.replace(/^for(allvalues|anyvalue):/, "").replace(/ifexists$/, "");
  const negated = bare.includes("not");
  const vacuous =
    name.endsWith("ifexists") || name.startsWith("forallvalues:") || (negated && !name.startsWith("foranyvalue:"));
  return { test: bare.replace("not", ""), negated, vacuous };
}

export function isOperator(operator: string): boolean {
  return TESTS.has(parseOperator(operator).test);
}

export function conditionHolds({ operator, key, values }: Condition, context: Context): Tristate {
  const { test, negated, vacuous } = parseOperator(operator);
  const actual = context.get(lowerCase(key));
  const compare = TESTS.get(test);
  if (actual === undefined || !compare) return "maybe";
  if (test === "null") return any(values.map((value) => compare(value, String(actual === null))));
  if (actual === null) return toTristate(vacuous);
  const found = any(values.map((value) => compare(value, actual)));
  return negated ? not(found) : found;
}

/** Whether the condition asks for its key to equal or match one of its values, and not the reverse. */
export function isMatch({ operator }: Condition): boolean {
  const { test, negated } = parseOperator(operator);
  return !negated && /^(string|arn|ipaddress)/.test(test);
}

export function isMismatch({ operator }: Condition): boolean {
  return parseOperator(operator).negated;
}

export function holdsWithoutKey({ operator }: Condition): boolean {
  return parseOperator(operator).vacuous;
}

/** A condition's values as patterns. Under `StringEquals` a `*` is only a character, so it is replaced by one that is no wildcard. */
export function patternsOf({ operator, values }: Condition): readonly string[] {
  if (/like|arn/i.test(operator)) return values;
  return values.map((value) => (hasWildcard(value) ? value.replaceAll("*", "∗").replaceAll("?", "¿") : value));
}

/** Whether every request that meets all of `given` also meets `wanted`. False is not certain. */
export function implies(given: readonly Condition[], wanted: Condition): boolean {
  return given.some((condition) => {
    if (lowerCase(condition.key) !== lowerCase(wanted.key)) return false;
    const refused = opposite(wanted);
    if (refused && areDisjoint(condition, refused)) return true;
    if (isMatch(condition) && isMatch(wanted)) {
      if (isSetTest(condition) && qualifierOf(condition) !== qualifierOf(wanted)) return false;
      if (/ignorecase/i.test(condition.operator) && !/ignorecase/i.test(wanted.operator)) return false;
      if (holdsWithoutKey(condition) && !holdsWithoutKey(wanted)) return false;
      const outer = patternsOf(wanted);
      return patternsOf(condition).every((inner) => outer.some((pattern) => contains(pattern, inner)));
    }
    if (condition.operator.toLowerCase() !== wanted.operator.toLowerCase()) return false;
    const [fewer, more] = isMismatch(wanted) ? [wanted, condition] : [condition, wanted];
    return fewer.values.every((value) => more.values.includes(value));
  });
}

/** Whether no request that meets all of `given` meets `wanted`. False is not certain. A symbol equals only itself. */
export function excludes(given: readonly Condition[], wanted: Condition): boolean {
  const refutes = (a: Condition, b: Condition) => {
    const refused = opposite(b);
    return refused !== undefined && !isSetTest(a) && implies([a], refused);
  };
  return given.some(
    (condition) =>
      lowerCase(condition.key) === lowerCase(wanted.key) &&
      (areDisjoint(condition, wanted) || refutes(condition, wanted) || refutes(wanted, condition)),
  );
}

/** For a plain `StringNotEquals` or the like, the condition that holds exactly when it does not. */
export function opposite(condition: Condition): Condition | undefined {
  const { operator } = condition;
  if (!/^((String|Arn)Not(Equals|Like)|NotIpAddress)$/i.test(operator)) return undefined;
  return { ...condition, operator: operator.replace(/not/i, "") };
}

const qualifierOf = ({ operator }: Condition) => /^for\w+:/i.exec(operator)?.[0].toLowerCase();
const isSetTest = (condition: Condition) => qualifierOf(condition) !== undefined;

/** Both ask for one key to have a value, and no value suits both. */
function areDisjoint(a: Condition, b: Condition): boolean {
  const familyOf = ({ operator }: Condition) =>
    /^(String|Arn)(Equals|Like)$/i.test(operator) ? "text" : /^(Bool|Null)$/i.exec(operator)?.[0].toLowerCase();
  const family = familyOf(a);
  if (family === undefined || family !== familyOf(b)) return false;
  const patterns = (condition: Condition) =>
    family === "text" ? patternsOf(condition) : condition.values.map(lowerCase);
  return patterns(a).every((left) => patterns(b).every((right) => intersect(left, right).length === 0));
}
