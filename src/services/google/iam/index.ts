/** The IAM policy of every Google resource but a bucket, whose policy is bound up with its ACLs. */

import { keyOf, splitObject } from "../../../core/entry.ts";
import { CASE_SENSITIVE, defineKinds } from "../../../core/kind.ts";
import { NO_WRITER } from "../../live.ts";
import { GOOGLE_PROJECT, REVIEW_ONLY } from "../../operations.ts";
import type { Service } from "../../service.ts";
import { datasetGraph } from "../bigquery/graph.ts";
import { defaultAccess, listedRoleAssumption, splitDataset } from "../bigquery/model.ts";
import { googleDrift } from "../drift.ts";
import { bindingParts, describeBinding, describeObject, namesOfMember } from "../model.ts";
import { googlePermissions, lostRoleAssumption } from "../permissions.ts";
import { googleSandbox } from "../sandbox.ts";
import { accountEntry, projectOfAccount } from "../service-accounts/model.ts";
import { googleIamGraph } from "./graph.ts";
import { GOOGLE_IAM_TYPES } from "./resource-types.ts";
import { googleExposureRule } from "./rules/exposure.ts";
import { googleIamLockoutRule } from "./rules/lockout.ts";
import { missingServiceAgent } from "./service-agent.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "google-binding": true;
  }
}

export const googleIam: Service = {
  id: "google-iam",
  kinds: defineKinds("google-iam", {
    "google-binding": { nature: "access", document: false, readOnly: true, ignoresCase: CASE_SENSITIVE },
  }),
  types: GOOGLE_IAM_TYPES,
  model: {
    describe: (slot) => ({ object: describeObject(slot), what: describeBinding(slot) }),
    requires: ({ on }) => (projectOfAccount(on) === undefined ? [] : [accountEntry(on)]),
    isDefault: (entry) =>
      splitDataset(entry.on) !== undefined && defaultAccess(entry.on).some((given) => keyOf(given) === keyOf(entry)),
    usualDefault: missingServiceAgent,
    affected: (entry) => ({ names: namesOfMember(bindingParts(entry).member) }),
  },
  permissions: googlePermissions,
  live: {
    // A project's policy bears on every bucket in it, so it is read whatever the operator's patterns are.
    names: {
      namesOf: ({ on }) => [splitDataset(on)?.id ?? splitObject(on)[1]],
      isAlwaysRead: ({ on }) => projectOfAccount(on) === undefined && splitDataset(on) === undefined,
    },
    reader: async () => (await import("./reader.ts")).reader,
    writer: NO_WRITER,
  },
  graph: { ...googleIamGraph, ...datasetGraph },
  operations: { ...REVIEW_ONLY, target: GOOGLE_PROJECT },
  checks: {
    limits: [],
    assumption: (write) => lostRoleAssumption(write) ?? listedRoleAssumption(write),
    listedAs: (slot) => bindingParts(slot).member,
    boundPrincipal: (entry) => bindingParts(entry).member,
  },
  rules: [googleIamLockoutRule, googleExposureRule],
  drift: googleDrift,
  async export() {
    const { addGoogleIam } = await import("../export/iam.ts");
    return { kinds: ["google-binding"], terraform: (module) => addGoogleIam(module, "google-binding") };
  },
  sandbox: { ...googleSandbox, types: {} },
};
