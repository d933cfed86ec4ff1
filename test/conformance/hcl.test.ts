import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { convert } from "../../src/hcl/convert.ts";
import { attempt } from "../../src/hcl/errors.ts";
import { evaluate } from "../../src/hcl/evaluate.ts";
import { FUNCTIONS } from "../../src/hcl/functions/index.ts";
import { toJson } from "../../src/hcl/json.ts";
import { parseExpression } from "../../src/hcl/syntax/parse.ts";
import { parseType } from "../../src/hcl/types.ts";
import { entriesOf, isMapping, isSequence } from "../../src/hcl/value.ts";
import { scopeWith } from "../hcl/support.ts";
import { INVALID, VALID } from "../hcl/syntax/samples.ts";
import { tofu } from "./support/tools.ts";

const FILES = {
  "files/a.txt": "é\r\n",
  "files/b.tpl": "Hello ${name}\n%{ for item in items ~}\n  - ${item}\n%{ endfor ~}\n",
  "files/.hidden": "",
  "files/c.json": "{}",
  "files/deep/d.json": "{}",
  "files/deep/er/e.json": "{}",
};
const ALWAYS_SYMBOLS = ["base64gzip", "bcrypt", "plantimestamp", "rsadecrypt", "timestamp", "uuid"];
const FAILS = "<fails>";

const CASES = readFileSync(new URL("hcl-expressions.txt", import.meta.url), "utf8")
  .split("\n")
  .filter((line) => line !== "" && !line.startsWith("#"))
  .map((line, index) => {
    const [source, type] = line.replaceAll("⏎", "\n").split(" <- ").reverse();
    return { line, source, type, name: `case${index}` };
  });

const folder = mkdtempSync(join(tmpdir(), "latchkey-hcl-"));
let answers: string[];

beforeAll(async () => {
  const declarations = CASES.map(({ source, type, name }) =>
    type
      ? `variable "${name}" {\n type = ${type}\n default = ${source}\n}\nlocals { ${name} = [var.${name}] }\n`
      : `locals {\n ${name} = try([${source}], "${FAILS}")\n}\n`,
  );
  for (const [path, text] of Object.entries({ ...FILES, "main.tf": declarations.join("") })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  // The console prints only its last answer. That shows the kinds of collection, and the JSON in it the exact values.
  const input = `[${CASES.map(({ name }) => `"<case>", base64encode(jsonencode(local.${name})), local.${name}`)}]`;
  const { stdout, stderr } = await tofu(["console", "-no-color"], { cwd: folder, input });
  answers = stdout.split('  "<case>",\n').slice(1);
  expect(answers.length, stderr).toBe(CASES.length);
});

afterAll(() => rmSync(folder, { recursive: true }));

function theirs(answer) {
  const [encoded, ...lines] = answer.split("\n");
  const json = JSON.parse(Buffer.from(encoded, "base64").toString());
  const kinds = lines.flatMap(
    (line) => /^ +(?:".*" = )?(to(?:list|set|map)\(|(?=[[{]))[[{][\]}]?\)?,?$/.exec(line)?.[1] ?? [],
  );
  return json === FAILS ? FAILS : { json: json[0], kinds: kinds.slice(1) };
}

function ours({ source, type }) {
  const scope = scopeWith({}, FILES);
  const expression = parseExpression(source);
  const result = attempt(() => {
    const written = evaluate(expression, scope);
    const value = type ? convert(written, parseType(parseExpression(type), scope)) : written;
    return { json: JSON.parse(JSON.stringify(toJson(value))), kinds: kindsIn(value) };
  });
  return result ?? FAILS;
}

function kindsIn(value) {
  if (!isSequence(value) && !isMapping(value)) return [];
  const parts = isSequence(value) ? value.items : entriesOf(value).map(([, item]) => item);
  return [["tuple", "object"].includes(value.kind) ? "" : `to${value.kind}(`, ...parts.flatMap(kindsIn)];
}

test.each(CASES.map((entry, index) => [entry.line, entry, index]))("agrees with OpenTofu on %s", (_, entry, index) => {
  expect(ours(entry)).toEqual(theirs(answers[index]));
});

test("has every function that OpenTofu has, and compares each one that has a fixed result", async () => {
  const { stdout } = await tofu(["metadata", "functions", "-json"]);
  const names = Object.keys(JSON.parse(stdout).function_signatures).filter((name) => !name.includes("::"));
  expect([...FUNCTIONS.keys(), "can", "try"].sort()).toEqual(names.sort());
  const untested = names.filter((name) => !CASES.some(({ source }) => new RegExp(`\\b${name}\\(`).test(source)));
  expect(untested).toEqual(ALWAYS_SYMBOLS);
});

test("OpenTofu accepts and refuses the same syntax as the parser's tests", async () => {
  const sources = [...VALID, ...INVALID.map(([source]) => source)];
  mkdirSync(join(folder, "syntax"));
  for (const [index, source] of sources.entries()) writeFileSync(join(folder, "syntax", `${index}.tf`), source);
  const { stderr } = await tofu(["fmt", "-no-color", "-write=false"], { cwd: join(folder, "syntax") });
  expect(sources.filter((_, index) => !stderr.includes(` on ${index}.tf line`))).toEqual(VALID);
});
