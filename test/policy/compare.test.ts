import fc from "fast-check";
import { expect, test } from "vitest";
import { comparePolicies } from "../../src/policy/compare.ts";
import { parsePolicy } from "../../src/policy/document.ts";
import { presumedPolicy } from "../../src/policy/managed.ts";
import { intersect } from "../../src/policy/wildcard.ts";

// A plain evaluator of one request, which shares no code with the comparison.
const globs = new Map();
function glob(pattern, text) {
  if (!globs.has(pattern)) globs.set(pattern, new RegExp(`^${pattern.replaceAll("*", ".*").replaceAll("?", ".")}$`));
  return globs.get(pattern).test(text);
}
const action = (pattern, name) => glob(pattern.toLowerCase(), name.toLowerCase());
function holds({ operator, key, values }, context) {
  const [actual, isNot] = [context[key], operator.includes("Not")];
  if (operator === "Null") return values.includes(String(actual === undefined));
  if (actual === undefined) return isNot || operator.endsWith("IfExists");
  return isNot !== values.some((value) => (operator.includes("Like") ? glob(value, actual) : value === actual));
}
const allHold = (conditions, { context }) => conditions.every((condition) => holds(condition, context));
const listed = (yes, no, test) => (no ? !no.some(test) : (yes?.some(test) ?? true));
const applies = (s, request) =>
  listed(s.actions, s.notActions, (pattern) => action(pattern, request.action)) &&
  listed(s.resources, s.notResources, (pattern) => glob(pattern, request.resource)) &&
  listed(s.principals?.AWS, s.notPrincipals?.AWS, (pattern) => glob(pattern, request.principal)) &&
  allHold(s.conditions, request);
function isAllowed({ statements, boundary }, request) {
  const has = (list, effect) => list.some((s) => s.effect === effect && applies(s, request));
  return (
    has(statements, "Allow") &&
    (!boundary || has(boundary, "Allow")) &&
    !has([...statements, ...(boundary ?? [])], "Deny")
  );
}

const inRange = ({ pattern, except = [], kept = [] }, text, test) =>
  test(pattern, text) && ![...except, ...kept].some((gap) => test(gap, text));
const claims = (change, request) =>
  inRange(change.action, request.action, action) &&
  inRange(change.resource, request.resource, glob) &&
  inRange(change.principal, request.principal, glob) &&
  allHold(change.conditions, request) &&
  ![...(change.unless ?? []), ...(change.keptWhen ?? [])].some((list) => allHold(list, request));

const objects = (...keys) => keys.map((key) => `arn:aws:s3:::${key}`);
const [ANN, BOB, EVE] = ["ann", "bob", "eve"].map((name) => `arn:aws:iam::111111111111:role/${name}`);
const CONTEXTS = [
  {},
  { k: "a" },
  { k: "ab", m: "true" },
  { k: "b", m: "false" },
  { k: "c", m: "true" },
  { m: "false" },
];
const requestsOf = (principals) =>
  ["s3:GetObject", "s3:GetObjectAcl", "s3:PutObject", "s3:PutObjectAcl", "s3:DeleteObject", "new:GetThing"].flatMap(
    (action) =>
      objects("a/x", "a/y", "a/xy", "a/y/x", "b/x", "b/y").flatMap((resource) =>
        principals.flatMap((principal) => CONTEXTS.map((context) => ({ action, resource, principal, context }))),
      ),
  );

const some = (...items) => fc.uniqueArray(fc.constantFrom(...items), { minLength: 1, maxLength: 2 });
const either = (name, values) =>
  fc.tuple(fc.constantFrom(name, name, name, `Not${name}`), values).map(([key, value]) => ({ [key]: value }));
const condition = fc.oneof(
  fc.tuple(
    fc.constantFrom(
      "StringEquals",
      "StringNotEquals",
      "StringLike",
      "StringNotLike",
      "StringEqualsIfExists",
      "StringNotLikeIfExists",
    ),
    some("a", "b", "a*", "*b").map((k) => ({ k })),
  ),
  fc.tuple(fc.constantFrom("Bool", "BoolIfExists", "Null"), fc.constantFrom({ m: "true" }, { m: "false" })),
);
const statement = (principal) =>
  fc
    .tuple(
      fc.constantFrom({ Effect: "Allow" }, { Effect: "Allow" }, { Effect: "Deny" }),
      either(
        "Action",
        some("*", "s3:*", "s3:Get*", "S3:put*", "s3:*Acl", "s3:*Object", "s3:GetObject", "*:Get*", "new:*"),
      ),
      either("Resource", some("*", ...objects("a/*", "*/x", "a/x", "b/*", "a/?", "*/x*", "a/*y"))),
      principal,
      fc.array(condition, { maxLength: 2 }).map((pairs) => ({ Condition: Object.fromEntries(pairs) })),
    )
    .map((parts) => parsePolicy({ Statement: Object.assign({}, ...parts) }).statements[0]);

test.each([
  ["a principal's policies and boundary", fc.constant({}), [ANN], true],
  [
    "a resource's policy",
    either(
      "Principal",
      some("*", ANN, BOB).map((AWS) => ({ AWS })),
    ),
    [ANN, BOB, EVE],
    false,
  ],
])("gains and losses are exactly the requests whose answer changes: %s", async (_, principal, callers, isBounded) => {
  const list = (maxLength) => fc.array(statement(principal), { maxLength });
  const boundary = isBounded ? fc.option(list(2), { nil: undefined, freq: 2 }) : fc.constant(undefined);
  const requests = requestsOf(callers);
  let changed = 0;
  await fc.assert(
    fc.asyncProperty(list(2), list(2), list(2), boundary, boundary, async (both, old, fresh, first, second) => {
      const before = { statements: [...both, ...old], opaque: [], boundary: first };
      const after = { statements: [...both, ...fresh], opaque: [], boundary: second };
      const { gains, losses, unknowns } = await comparePolicies(before, after);
      expect(unknowns).toEqual([]);
      const wrong = requests.find((request) => {
        const [was, is] = [isAllowed(before, request), isAllowed(after, request)];
        changed += Number(was !== is);
        const among = (changes) => changes.some((change) => claims(change, request));
        return among(gains) !== (is && !was) || among(losses) !== (was && !is);
      });
      expect(wrong).toBeUndefined();
    }),
    { seed: 17, numRuns: 100 },
  );
  expect(changed).toBeGreaterThan(1000);
});

test("the overlap of two patterns matches just what both do", () => {
  const word = (...units) => fc.array(fc.constantFrom(...units), { maxLength: 6 }).map((parts) => parts.join(""));
  const pattern = word("a", "b", "*", "?");
  fc.assert(
    fc.property(pattern, pattern, word("a", "b"), (a, b, text) => {
      expect(intersect(a, b).some((part) => glob(part, text))).toBe(glob(a, text) && glob(b, text));
    }),
    { seed: 17, numRuns: 3000 },
  );
});

test("two of AWS's largest policies are compared, with the services that hold data spelt out", async () => {
  const [view, read] = ["job-function/ViewOnlyAccess", "ReadOnlyAccess"].map((name) =>
    presumedPolicy(`arn:aws:iam::aws:policy/${name}`),
  );
  const { gains, unknowns } = await comparePolicies(view, read);
  expect(unknowns).toEqual([]);
  const actions = gains.map(({ action }) => action.pattern);
  expect(actions).toContain("s3:GetObject");
  expect(actions).not.toContain("s3:ListBucket");
});

test("patterns whose overlap has too many forms are unknown, and not unchanged", async () => {
  const allowing = (Resource) => parsePolicy({ Statement: { Effect: "Allow", Action: "s3:GetObject", Resource } });
  const difference = await comparePolicies(allowing("*a*b*c*d*e*f*"), allowing("*g*h*i*j*k*l*"));
  expect(difference.unknowns).toHaveLength(1);
});
