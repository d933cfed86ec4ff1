import { expect, test } from "vitest";
import { isSymbol, symbolsIn } from "../../src/core/symbol.ts";
import { run, SYMBOLS, scopeWith, shown } from "./support.ts";

// `x` and `y` are unknown, and `id` is generated.

test.each([
  ['"arn:${x}/*"', "arn:${x}/*"],
  ['format("%s:%s", "a", x)', "a:${x}"],
  ['formatlist("%s/*", [x, "b"])', ["${x}/*", "b/*"]],
  ['formatlist("%s:%s", id, ["a", "b"])', ["${id}:a", "${id}:b"]],
  ['join(",", ["a", x])', "a,${x}"],
  ['jsonencode({ "${x}:sub" = [y] })', '{"${x}:sub":["${y}"]}'],
  ['jsondecode(jsonencode({ a = x["k"][0] })).a', "${x.k[0]}"],
  ['jsondecode("{\\"a\\": ${x}, \\"b\\": 1}")', { a: "${x}", b: 1 }],
  ['yamldecode("a: [${x[0]}, b-${y}]")', { a: ["${x[0]}", "b-${y}"] }],
  ['templatestring("$${a}-$${b}", { a = x, b = 1 })', "${x}-1"],
  ['concat(["a"], x, ["b"])', ["a", "${x}", "b"]],
  ['concat(["a"], x)[0]', "a"],
  ['[for v in concat(["a"], x) : "${v}/*"]', ["a/*", "${x}/*"]],
  ['{ for v in concat(["a"], x) : v => 1 }.a', 1],
  ['flatten([["a"], [[x]]])', ["a", "${x}"]],
  ['compact(["", "a", x])', ["a", "${x}"]],
  ['distinct([x, "a", x])', ["${x}", "a"]],
  ['toset(["a", x, x])', ["${x}", "a"]],
  ['length(distinct(["${x}-a", "${x}-b"]))', 2],
  ["length([x, y])", 2],
  ["merge(x, { a = 1 }).a", 1],
  ["merge({ a = x }, { b = 1 })", { a: "${x}", b: 1 }],
  ['lookup({ a = x }, "a", 1)', "${x}"],
  ["try(x, 1)", "${x}"],
  ['coalesce("", id, "b")', "${id}"],
  ['coalesce("a-${x}", "b")', "a-${x}"],
  ['lower("A-${x}")', "a-${lower(x)}"],
  ['replace("https://${x}:sub", "https://", "")', "${replace(x)}:sub"],
  ['split(":", "arn:aws:iam::${x}:root")[2]', "iam"],
  ['trimprefix("https://${x}", "https://")', "${x}"],
  ['trimprefix("${x}-a", x)', "-a"],
  ['trimsuffix("${x}-a", "-b")', "${x}-a"],
  ['trimspace(" a${x}b\\n")', "a${x}b"],
  ['substr("abc${x}", 0, 2)', "ab"],
  ['x ? "a" : "a"', "a"],
])("keeps what is known in %s", (source, expected) => {
  expect(shown(source)).toEqual(expected);
});

test.each([
  '"arn:${x}" != ""',
  '"arn:${x}" != null',
  'id != null && id != ""',
  "x == x && upper(x) == upper(x)",
  "!(false && x) && !(x && false) && (x || true)",
  '"a-${x}" != "b-${y}"',
  'length(concat(["a"], x)) > 0',
  'length(concat(["a"], x)) != 0',
  "length(toset([x, y])) >= 1",
  "length(compact([id, x])) > 0",
  'contains(concat(["a"], x), "a")',
  'startswith("arn:${x}", "arn") && !startswith("arn:${x}", "b")',
  "anytrue([x, true]) && !alltrue([x, false])",
  "can(x)",
])("is sure that %s", (source) => {
  expect(run(source)).toBe(true);
});

test.each([
  "x == y",
  "x == null",
  'x != ""',
  '"a${x}" == "ab"',
  "true && x",
  'length(concat(["a"], x))',
  'length(concat(["a"], x)) > 1',
  'length(concat(["a"], x)) == 1',
  'concat(["a"], x)[1]',
  'concat(x, ["a"])[0]',
  'element(concat(["a"], x), 5)',
  'join(",", concat(["a"], x))',
  'length([for v in ["a", "b"] : v if v == x])',
  "length(flatten([x]))",
  "length({ (x) = 1, a = 2 })",
  'can([for v in flatten([x]) : "${v}/*"][0])',
  "length(compact([x]))",
  "length(toset([x, y]))",
  'sort(["a", x])[0]',
  'tolist(toset(["a", x]))[1]',
  'contains(["a", x], "b")',
  'setsubtract(["a"], [x])',
  "merge({ a = 1 }, x).a",
  "merge({ a = 1 }, { (x) = 2 }).b",
  "keys(merge(x, { a = 1 }))",
  "lookup({ a = 1 }, x, 2)",
  'split(":", "a:${x}:b")[2]',
  'replace("a${x}", "ab", "")',
  'trimprefix("a${x}", "ab")',
  'trimspace("a${x} ")',
  'coalesce(x, "a")',
  "can(x.a)",
  'can(regex("a", x))',
  'can(jsondecode("${x}}").a)',
  'sha256("a${x}")',
  'format("%5s", x)',
  "max(x...)",
  "provider::aws::arn_parse(1)",
])("does not guess %s", (source) => {
  expect(isSymbol(run(source))).toBe(true);
});

test.each([
  ["upper(x)", '[for v in [{ k = x }] : upper( v["k"] )][0]'],
  ["x.a[0]", 'x["a"].0'],
  ['[for a in x : "${a}/*" if a != y]', '[for b in x : format("%s/*", b) if b != y]'],
  ["f({ a = x, b = [1] })", "f(merge({ b = tolist([1]) }, { a = x }))"],
  ["try(x, null)", "x"],
  ['try(one([id]), "")', "id"],
  ["concat([], x)", "x"],
  ["merge({}, x)", "x"],
])("%s is the same symbol as %s", (a, b) => {
  expect(run(a)).toBe(run(b));
});

test("any change that could alter the value gives another symbol", () => {
  const sources = [
    ...["upper(x)", "upper(y)", "lower(x)", "x + 1", "x + 2", "x - 1", "1 - x", "x && y", "x || y", "!x"],
    ...["x ? 1 : 2", "x ? 2 : 1", "x ? 1 : 3", "y ? 1 : 2", "x[*].a", "x[*].b", "x.a", 'x["a b"]', 'x["a c"]'],
    ...[1, 2].map((fallback) => `[for m in [merge(x, y)] : try(m.a, ${fallback})][0]`),
    ...[1, 2].map((fallback) => `lookup(merge(x, y), "a", ${fallback})`),
    ...["try(x.a, 1)", "try(x.a, 2)", 'lookup(x, "a", 1)', 'lookup(x, "a", 2)', 'coalesce(x, "a")', 'coalesce(x, "b")'],
    ...["[for v in x : v]", "[for k, v in x : k]", "[for v in x : v if v]", "{ for v in x : v => 1 }"],
    ...["{ for v in x : v => 2 }", "{ for v in x : v => 1... }", '"%{ for v in x }a%{ endfor }"'],
    ...["[for a in x : [for b in x : a]]", "[for a in x : [for b in x : b]]"],
    ...["merge(x, { a = 1 })", "merge(x, { a = 2 })", "merge({ a = 1 }, x)", 'f("1")', "f(1)", "f([1])"],
    ...['lookup(merge(x, { a = 1 }), "b", 1)', 'lookup(merge(x, { a = 1 }), "b", 2)'],
    ...["try(merge(x, { a = 1 }).b, 1)", "try(merge(x, { a = 1 }).b, 2)"],
  ];
  const results = sources.map((source) => run(source));
  expect(sources.filter((_, index) => results.indexOf(results[index]) < index)).toEqual([]);
});

test.each([
  ['formatdate("YYYY", timeadd(timestamp(), "1h"))', "timestamp()"],
  ['format("%s", sha256(jsonencode({ a = x, b = [plantimestamp()] })))', "plantimestamp()"],
  [`${"base64encode(".repeat(20)}timestamp()${")".repeat(20)}`, "timestamp()"],
  ["x ? uuid() : y", "uuid()"],
  ['bcrypt("a")', "bcrypt()"],
])("%s stays volatile and names its cause", (source, cause) => {
  expect(symbolsIn(run(source))).toMatchObject([{ kind: "volatile", label: expect.stringContaining(cause) }]);
});

test("paths keep the known end of an unknown working directory", () => {
  const scope = { ...scopeWith(), cwd: `${SYMBOLS.x}/envs/dev` };
  const source = '[basename(abspath(".")), abspath("../prod/"), abspath("../../.."), basename("a/${x}")]';
  expect(shown(source, scope)).toEqual(["dev", "${x}/envs/prod", "${abspath()}", "${basename(x)}"]);
});

test("with no files to read, a file's content is a symbol", () => {
  expect(shown('file("a")', { ...scopeWith(), files: undefined })).toBe("${file()}");
});
