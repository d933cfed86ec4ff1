import { describe, expect, it } from "vitest";
import { repositorySchema } from "../../src/config/repository.ts";
import { RULE_IDS } from "../../src/core/rule-ids.ts";
import { planChange } from "../../src/plan/plan-change.ts";
import { RULES } from "../../src/rules/index.ts";
import { SERVICES } from "../../src/services/index.ts";
import { codeBlocks, sectionOf } from "../support/manual.ts";
import { ACCOUNT, snapshotOf } from "../support/plan.ts";
import {
  allow,
  arn,
  bucket,
  bucketMember,
  bucketPolicy,
  DEPLOYER,
  inline,
  key,
  OWN_KEY,
  ROBOT,
  role,
  S3,
} from "./terraform.ts";

/** The planner raises this itself, since it must block even where base has the same settings. */
const RAISED_BY_PLANNER = ["manage-refused"];

it("every id has a rule", () => {
  const raised = new Set([...RULES.flatMap(({ ids }) => ids), ...RAISED_BY_PLANNER]);
  expect([...raised].sort()).toEqual(Object.keys(RULE_IDS).sort());
});

it("no rule is registered twice", () => {
  expect(new Set(RULES).size).toBe(RULES.length);
});

it("every rule finds nothing and reads nothing when sound manifests do not change", async () => {
  const manifests = [
    role("deployer"),
    inline("deployer", "own", allow("iam:PutRolePolicy")),
    bucketPolicy(allow("s3:GetObject", `${S3}/*`, { Principal: { AWS: arn("role/deployer") } })),
    key(OWN_KEY),
    bucket(),
    bucketMember("roles/storage.objectViewer", "group:web@example.com"),
  ].join("");
  const seen = new Map();
  const watched = RULES.map((rule) => ({
    ...rule,
    async check(context) {
      const { violations = [], undecided = [] } = await rule.check(context);
      seen.set(rule, [...(seen.get(rule) ?? []), ...violations, ...undecided, ...rule.needs(context)]);
      return {};
    },
  }));
  // Without `everything`, a change that touches nothing runs no rule.
  await planChange(
    {
      base: snapshotOf(manifests),
      head: snapshotOf(manifests),
      config: repositorySchema.parse({}),
      overrides: { account: ACCOUNT, actors: [DEPLOYER, ROBOT] },
      everything: true,
    },
    watched,
  );
  expect(RULES.map((rule) => [rule.ids, seen.get(rule)])).toEqual(RULES.map(({ ids }) => [ids, []]));
});

/** Latchkey writes these as documents in order to compare them. AWS takes them as fields, which have no joint size. */
const DERIVED_DOCUMENTS = ["s3-acl", "key-grant"];

describe.each(SERVICES)("the limits of $id", ({ kinds, checks: { limits } }) => {
  it("are on its own kinds", () => {
    expect(Object.keys(kinds)).toEqual(expect.arrayContaining(limits.map(({ kind }) => kind)));
  });

  it("bound the size of each of its documents", () => {
    const documents = Object.keys(kinds).filter((kind) => kinds[kind].document && !DERIVED_DOCUMENTS.includes(kind));
    const bounded = limits.filter(({ measure }) => measure !== "count").map(({ kind }) => kind);
    expect([...new Set(bounded)].sort()).toEqual(documents.sort());
  });
});

const families = [...new Set(Object.values(RULE_IDS).map(({ family }) => family))];

describe.each(families)("docs/rules.md on %s", (family) => {
  const sections = sectionOf("rules", family).split(/^### /m).slice(1);
  const rules = Object.entries(RULE_IDS).filter(([, rule]) => rule.family === family);

  it("has the family's rules and no others", () => {
    expect(sections.map((text) => text.split("\n")[0]).sort()).toEqual(rules.map(([name]) => name).sort());
  });

  it.each(rules)("gives %s its severity, an example and a fix", (name, { severity }) => {
    const section = sections.find((text) => text.startsWith(`${name}\n`));
    expect(section.toLowerCase()).toContain(`${name}\n\n${severity}`);
    expect(codeBlocks(section, "diff")).toHaveLength(1);
    expect(section).toContain("**Fix:**");
  });
});
