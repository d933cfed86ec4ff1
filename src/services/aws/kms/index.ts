import { CASE_SENSITIVE, defineKinds } from "../../../core/kind.ts";
import type { Action } from "../../../policy/catalogue.ts";
import { policyDocument } from "../../../policy/document.ts";
import type { Service } from "../../service.ts";
import { resourcePolicy } from "../resource-policy/index.ts";
import { statementSubjects } from "../resource-policy/statements.ts";
import { kmsModel } from "./model.ts";
import { kmsOperations } from "./operations.ts";
import { KMS_TYPES } from "./resource-types.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "key-policy": true;
    "key-grant": true;
    "kms-key": true;
    "kms-alias": true;
  }
}

// In a key policy `*` is that key, so `kms:Create*` does not give `CreateKey`.
const actsOnObject = ({ templates }: Action) => templates.some((template) => template.includes(":key/"));

const keyPolicies = resourcePolicy({
  id: "kms",
  kind: "key-policy",
  objectType: "key",
  noun: "KMS key",
  policyName: "the key policy",
  place: "region",
  form: { needsResource: false, needsArns: false, isLatin1: true },
  maxSize: 32_768,
  actsOnObject,
  further: { kind: "key-grant" },
  lockout: {
    arn: ({ on }, { partition, region, account }) => `arn:${partition}:kms:${region}:${account}:${on}`,
    write: "kms:PutKeyPolicy",
    read: ["kms:GetKeyPolicy", "kms:DescribeKey"],
    refresh: ({ resource }) =>
      resource.type === "aws_kms_key" ? ["kms:GetKeyRotationStatus", "kms:ListResourceTags"] : [],
    needsAllow: true,
    recovery:
      "KMS refuses such a policy unless its lockout check is bypassed, and then only a principal that the policy allows, or AWS Support, can undo it. Allow `kms:*` to the account, or `kms:PutKeyPolicy`, `kms:Describe*`, `kms:Get*` and `kms:List*` to the actor, and exempt the actor from any deny.",
  },
  reader: async () => (await import("./reader.ts")).reader,
  export: async () => (await import("./export.ts")).exporter,
  types: () => KMS_TYPES,
});

/** Unlike most resources, a key is an entry itself: it always has a policy, and is found through its aliases. */
export const kms: Service = {
  ...keyPolicies,
  kinds: {
    ...keyPolicies.kinds,
    ...defineKinds("kms", {
      "key-grant": {
        nature: "access",
        document: policyDocument({ type: "resource", needsResource: false, needsArns: false }),
        readOnly: true,
        ignoresCase: CASE_SENSITIVE,
      },
      "kms-key": { nature: "object", document: false, readOnly: true, ignoresCase: CASE_SENSITIVE },
      "kms-alias": { nature: "fact", document: false, readOnly: false, ignoresCase: CASE_SENSITIVE },
    }),
  },
  model: kmsModel,
  permissions: {
    subjects: (context) => [
      ...(keyPolicies.permissions.subjects?.(context) ?? []),
      ...statementSubjects(context, "key-grant", { noun: "KMS key", actsOnObject }),
    ],
  },
  live: {
    ...keyPolicies.live,
    // The operator's patterns match a key's aliases, which only the reader can look up.
    names: { ...keyPolicies.live.names, isAlwaysRead: ({ on }) => on.startsWith("key/") },
  },
  operations: kmsOperations,
  // In a key policy the resource always means the key itself.
  checks: { ...keyPolicies.checks, statementFaults: () => [] },
};
