import { expect, test } from "vitest";
import { awsPolicy, contrib } from "../support/manifests.ts";
import { plan } from "../support/plan.ts";

const GRANT = contrib("RolePolicyAttachment", "a", { roleName: "r", policyArn: awsPolicy("AmazonS3FullAccess") });
const OPTIONS = { mode: "manage", config: { ignore: ["legacy"] } };
const after = (head) => plan({ "a.yaml": GRANT }, head, OPTIONS);

test.each([
  ["saved as UTF-16 with no mark", { "a.yaml": Buffer.from(GRANT, "utf16le") }],
  ["filled with zeros", { "a.yaml": "\0".repeat(200) }],
  ["moved to Git LFS", { "a.yaml": "version https://git-lfs.github.com/spec/v1\noid sha256:aa\nsize 3\n" }],
  ["cut short", { "a.yaml": GRANT.slice(0, 25) }],
  ["moved to an ignored folder", { "legacy/b.yaml": GRANT }],
  ["moved to an ignored folder and edited", { "legacy/a.yaml": `# Theirs now\n${GRANT}` }],
])("a manifest that is %s is unchecked, and removes nothing", async (_, head) => {
  expect(await after(head)).toMatchObject({ operations: [], unchecked: [{ file: Object.keys(head)[0] }] });
});

test.each([
  ["deleted", {}],
  ["emptied", { "a.yaml": "" }],
  ["commented out", { "a.yaml": `---\r\n${GRANT.replace(/^/gm, "# ")}` }],
  ["left with other objects", { "a.yaml": "apiVersion: v1\nkind: Namespace\nmetadata: { name: a }\n" }],
])("a manifest that is %s ends its access", async (_, head) => {
  expect(await after(head)).toMatchObject({ operations: [{ action: "remove" }], unchecked: [] });
});
