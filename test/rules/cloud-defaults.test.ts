import { describe, expect, test } from "vitest";
import { pinned, tf } from "../support/manifests.ts";
import { plan } from "../support/plan.ts";
import { AS_WRITTEN, verdicts } from "../support/verdicts.ts";

const NEW = pinned("google", "7.33.0");

describe("a recreated bucket", () => {
  const bucket = (label, location) => NEW + tf("google_storage_bucket", label, { name: "assets", location });

  verdicts(AS_WRITTEN, [
    [
      "loses its objects in another location",
      bucket("a", "EU"),
      bucket("a", "US"),
      "warning parent-recreated",
      "all its objects",
    ],
    ["is untouched by another spelling", bucket("a", "EU"), bucket("a", "eu")],
  ]);
});

describe("Google's service agent", () => {
  const editors = (members, role = "roles/editor") =>
    NEW + tf("google_project_iam_binding", "a", { project: "acme", role, members });
  const [staff, ops] = ["group:staff@example.com", "group:ops@example.com"];
  const stripped = async (base, head, options = {}) =>
    (await plan(base, head, options)).findings.some(({ message }) => message.includes("service agent"));

  test.each([
    ["is stripped by a first binding", NEW, editors([staff]), true],
    ["is stripped by an empty one", NEW, editors([]), true],
    ["is gone already when the binding is edited", editors([staff]), editors([staff, ops]), false],
    ["stays when it is listed", NEW, editors([staff, "serviceAccount:42@cloudservices.gserviceaccount.com"]), false],
    ["holds no other role", NEW, editors([staff], "roles/viewer"), false],
    ["is not assumed where the policy was read", NEW, editors([staff]), false, { live: [] }],
  ])("%s", async (_, base, head, expected, options = {}) => {
    expect(await stripped(base, head, options)).toBe(expected);
  });
});
