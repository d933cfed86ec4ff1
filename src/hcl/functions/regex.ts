import { createRequire } from "node:module";
import { LRUCache } from "lru-cache";
import type { Matcher, RE2JS } from "re2js";
import { checkLimit } from "../limits.ts";
import { joinText } from "../primitives.ts";
import { list, object, tuple, type Value } from "../value.ts";
import { type Builtins, fail, fixed, type Site, text } from "./builtin.ts";

const GROUP_REFERENCE = /\$(?:(\$)|\{(\w+)\}|(\w+))/g;
const compiled = new LRUCache<string, RE2JS>({ max: 200 });

export const REGEX: Builtins = {
  regex: fixed([text, text], ([source, subject], site) => {
    for (const match of matchesOf(source, subject, site)) return captures(match);
    return fail("The pattern does not match");
  }),
  regexall: fixed([text, text], ([source, subject], site) =>
    list(Array.from(matchesOf(source, subject, site), captures)),
  ),
};

/** `$1`, `${1}` and `$name` in the substitute are groups, and `$$` is a dollar sign. */
export function replacePattern(subject: string, source: string, substitute: string, site: Site): string {
  const parts: string[] = [];
  let [position, length] = [0, 0];
  const add = (part: string) => {
    length += part.length;
    checkLimit("textLength", length);
    return part;
  };
  for (const match of matchesOf(source, subject, site)) {
    site.scope.budget.spend(substitute.length);
    const expanded = substitute.replace(GROUP_REFERENCE, (_, dollar?: string, braced?: string, bare?: string) =>
      add(dollar ?? groupText(match, braced ?? bare ?? "")),
    );
    parts.push(subject.slice(position, match.start()), expanded);
    position = match.end();
  }
  return joinText([...parts, subject.slice(position)]);
}

/** The successive matches of an RE2 pattern. Each search is linear, and is paid for before it starts. */
export function* matchesOf(source: string, subject: string, { scope }: Site): Generator<Matcher> {
  checkLimit("patternLength", source.length);
  let pattern = compiled.get(source);
  if (!pattern) {
    scope.budget.spend(1000);
    pattern = compile(source);
    scope.budget.spend(pattern.programSize() * 10);
    compiled.set(source, pattern);
  }
  const size = pattern.programSize();
  const matcher = pattern.matcher(subject);
  scope.budget.spend((subject.length * size) / 8);
  let lastEnd = -1;
  while (matcher.find()) {
    // A search may read to the end before it settles on a short match.
    scope.budget.spend(size + (subject.length - matcher.end()) / 32);
    // Go skips an empty match that touches the one before.
    if (matcher.end() > lastEnd) yield matcher;
    lastEnd = matcher.end();
  }
}

function compile(source: string): RE2JS {
  // Loaded on first use, since most configurations have no pattern; evaluation cannot wait for an import.
  const engine: typeof import("re2js") = createRequire(import.meta.url)("re2js");
  try {
    return engine.RE2JS.compile(source);
  } catch {
    return fail("The regular expression is not valid");
  }
}

function groupText(match: Matcher, name: string): string {
  const groups = match.pattern().namedGroups();
  const index = /^\d+$/.test(name) ? Number(name) : Object.hasOwn(groups, name) ? groups[name] : undefined;
  return index === undefined || index > match.groupCount() ? "" : (match.group(index) ?? "");
}

function captures(match: Matcher): Value {
  const named = Object.entries(match.pattern().namedGroups());
  if (match.groupCount() === 0) return match.group();
  if (named.length === 0)
    return tuple(Array.from({ length: match.groupCount() }, (_, index) => match.group(index + 1)));
  if (named.length < match.groupCount()) fail("A pattern cannot mix named and unnamed groups");
  return object(named.map(([name, index]) => [name, match.group(index)]));
}
