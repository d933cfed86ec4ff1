import type { Entry } from "../core/entry.ts";
import { shortName } from "../policy/arn.ts";
import { reachOf } from "../services/connection/reach.ts";
import { serviceOf } from "../services/index.ts";

/** As written, as the end of an ARN, and as a Google member without its type. */
const spellings = (text: string) => [text, shortName(text), text.replace(/^\w+:(?=[^:]+$)/, "")];

/** Gives a function that tells whether `drift.ignore` matches an entry's object, principal, policy or role. */
export function ignoredBy(globs: readonly string[]): (entry: Entry) => boolean {
  const matcher = (patterns: readonly string[]) => {
    const { allows } = reachOf(patterns);
    return (names: readonly string[]) => patterns.length > 0 && names.some((name) => name !== "" && allows(name));
  };
  const included = matcher(globs.filter((glob) => !glob.startsWith("!")));
  const excepted = matcher(globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)));
  return (entry) => {
    const names = [...serviceOf(entry).drift.objectNames(entry), ...entry.item.flatMap(spellings)];
    return included(names) && !excepted(names);
  };
}
