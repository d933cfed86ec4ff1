import { expect, test } from "vitest";
import { FUNCTIONS } from "../../src/hcl/functions/index.ts";
import { markSecret } from "../../src/hcl/secrets.ts";
import { run, scopeWith, shown } from "./support.ts";

const SECRET = "hunter-two";

function secretScope(secret = SECRET) {
  const scope = scopeWith({ secret });
  markSecret(secret, scope.secrets);
  return scope;
}

function secretsAfter(source, scope = secretScope()) {
  run(source, scope);
  return [...scope.secrets].slice(1);
}

test("`sensitive` registers strings and numbers, and leaves the value real", () => {
  const scope = scopeWith();
  expect(run('sensitive({ a = ["b", 42, true, ""] })', scope)).toEqual({ a: ["b", 42, true, ""] });
  expect([...scope.secrets]).toEqual(["b", "42"]);
});

test.each([
  ["upper(secret)", ["HUNTER-TWO"]],
  ['base64encode("u:${secret}")', ["dTpodW50ZXItdHdv"]],
  ["strrev(substr(secret, 0, 4))", ["hunt", "tnuh"]],
  ['split("-", "open-${secret}")', ["hunter", "two"]],
  ['format("%s %.3s", secret, secret)', ["hunter-two hun"]],
  ['regex("^(.{3})", secret)', ["hun"]],
  ['templatestring("$${upper(s)}", { s = secret })', ["HUNTER-TWO"]],
])("%s is a secret too", (source, expected) => {
  expect(secretsAfter(source)).toEqual(expected);
});

test.each([
  'jsondecode(jsonencode({ Effect = "Allow", Id = secret }))',
  'join(",", ["a", secret])',
  'upper("a")',
  'templatestring("Allow", { unused = secret })',
])("%s makes no secret of the text around one", (source) => {
  expect(secretsAfter(source)).toEqual([]);
});

test("a secret that JSON escapes is registered in that form, and not the whole document", () => {
  expect(secretsAfter('jsondecode(jsonencode({ Effect = "Allow", Id = secret }))', secretScope("a<b"))).toEqual([
    "a\\u003cb",
  ]);
});

test("the parts of a secret document are secrets", () => {
  expect(secretsAfter("jsondecode(secret)", secretScope('{"pin": 1234, "key": "abc"}'))).toEqual(["abc", "1234"]);
});

test("no label and no error message holds a secret", () => {
  const calls = [...FUNCTIONS.keys(), "other"].flatMap((name) =>
    ["secret", "secret, secret", "secret, x", "x, secret", "x, secret, secret", "[secret], {}"].map(
      (args) => `${name}(${args})`,
    ),
  );
  for (const source of [
    ...calls,
    "x[secret]",
    "{}[secret]",
    "[][secret]",
    "secret + 1",
    "{ for v in [1, 2] : secret => v }",
  ]) {
    let said: string;
    try {
      said =
        JSON.stringify(shown(source, secretScope()))
          .match(/\$\{.*?\}/g)
          ?.join() ?? "";
    } catch (error) {
      said = error.message;
    }
    expect(said, source).not.toMatch(/hunter/i);
  }
});
