import { expect, test } from "vitest";
import { lakeEntry, targetObject } from "../../../src/services/aws/lakeformation/model.ts";
import { batchesOf } from "../../../src/services/connection/batches.ts";
import { binding } from "../../../src/services/google/model.ts";
import { adopt, arnOf, iam, policy, put, remove, role, S3_FULL, trusting } from "./support.ts";

const PLACE = "123456789012/us-east-1";
const member = (bucket, name) => binding(`bucket/${bucket}`, "roles/storage.objectViewer", `user:${name}@example.com`);
const grant = (permission) =>
  lakeEntry("lake-grant", PLACE, targetObject(PLACE, { type: "catalog" }), [arnOf("role/a"), permission]);
const boundary = iam("boundary", "role/a", [], arnOf("policy/p"));
const attached = iam("attachment", "role/a", [S3_FULL]);

/** Each case gives the batches as positions in its list of operations. */
test.each([
  [
    "a role takes its trust and tags, and not its attachments",
    [...role("a"), attached, iam("tag", "role/a", ["k"], "v")].map(put),
    [[0, 1, 3], [2]],
  ],
  ["an adopted role takes nothing", [adopt(role("a")[0]), put(role("a")[1])], [[0], [1]]],
  ["a deletion stays behind the detachments", [role("a")[1], attached, role("a")[0]].map(remove), [[1], [2, 0]]],
  [
    "a boundary's policy is created first",
    [...role("a"), boundary, ...policy("p")].map(put),
    [
      [3, 4],
      [0, 1, 2],
    ],
  ],
  [
    "a boundary's policy is deleted last",
    [boundary, ...policy("p"), ...role("a")].map(remove),
    [
      [3, 0, 4],
      [1, 2],
    ],
  ],
  [
    "roles that trust each other do not loop",
    [...role("a", trusting(arnOf("role/b"))), ...role("b", trusting(arnOf("role/a")))].map(put),
    [
      [2, 3],
      [0, 1],
    ],
  ],
  ["a grant waits for its new role", [grant("ALTER"), ...role("a")].map(put), [[1, 2], [0]]],
  [
    "a role that is made again is deleted first",
    [...role("a").map(remove), ...role("a").map(put)],
    [
      [0, 1],
      [2, 3],
    ],
  ],
  [
    "one bucket's changes go together",
    [put(attached), put(member("x", "a")), remove(boundary), remove(member("x", "b"))],
    [[0], [1, 3], [2]],
  ],
  [
    "a bucket's removal does not overtake another's grant",
    [put(member("x", "a")), put(member("y", "b")), remove(member("x", "b"))],
    [[0], [1], [2]],
  ],
  [
    "a forced revoke stays ahead of the grants",
    [remove(grant("SELECT")), put(grant("ALTER")), put(grant("DROP")), remove(grant("ALL"))],
    [[0], [1, 2], [3]],
  ],
])("%s", (_, operations, expected) => {
  const batches = batchesOf(operations);
  expect(batches.map((batch) => batch.map((operation) => operations.indexOf(operation)))).toEqual(expected);
  for (const batch of batches) expect(batchesOf(batch)).toEqual([batch]);
});
