import { expect, test } from "vitest";
import { DEFAULT_REPOSITORY_CONFIG } from "../../src/config/defaults.ts";
import { keyOf } from "../../src/core/entry.ts";
import { findDrift } from "../../src/drift/find.ts";
import { declaredEntries } from "../../src/tools/claims.ts";
import { read } from "../export/support.ts";
import { connection, iam, S3_FULL, useClouds } from "../services/connection/support.ts";
import { expression, tfAttachment, tfPolicy, tfRole } from "../support/manifests.ts";
import { ACCOUNT, snapshotOf } from "../support/plan.ts";

const clouds = await useClouds();

test("1,000 roles and 200 tagged policies take tens of calls, and no scope is read twice", async () => {
  const each = (count, name) => ({ count, name: `${name}-\${count.index}`, tags: expression('{ team = "data" }') });
  const files =
    tfRole("r", { ...each(1000, "role"), description: "Works" }) +
    tfPolicy("p", each(200, "policy")) +
    tfAttachment("a", "role-${count.index}", expression("aws_iam_policy.p[count.index % 200].arn"), "count = 1000");
  clouds.seed([...declaredEntries(await read(files)), iam("attachment", "role/role-7", [S3_FULL])]);
  const [reader, asked] = [connection().reader(), []];
  const observe = (scopes) => {
    asked.push(...new Set(scopes.map(keyOf)));
    return reader.observe(scopes);
  };
  const drift = await findDrift({
    head: snapshotOf(files),
    config: DEFAULT_REPOSITORY_CONFIG,
    overrides: { account: ACCOUNT },
    cloud: { observe },
    accounts: [ACCOUNT],
  });
  expect(drift).toMatchObject({ resources: 2200, undeclared: [{}], missing: [], different: [], unchecked: [] });
  expect(clouds.names().length).toBeLessThan(40);
  expect(new Set(asked).size).toBe(asked.length);
});
