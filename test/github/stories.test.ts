import { expect, test } from "vitest";
import { attachment, READ } from "./manifests.ts";
import { useApp } from "./support.ts";

const app = await useApp();

test("in manage mode the merge attaches the new policy and then detaches the old", async () => {
  await app.land(app.repository().open({ "s3.yaml": attachment(READ) }));
  expect(app.clouds.writes()).toEqual(["iam:AttachRolePolicy", "iam:DetachRolePolicy"]);
  expect(app.policiesOf()).toEqual([READ]);
});
