import { defineKinds } from "../../../core/kind.ts";

export const IAM_KINDS = defineKinds("iam", {
  role: { nature: "object", document: false, readOnly: false },
  user: { nature: "object", document: false, readOnly: false },
  group: { nature: "object", document: false, readOnly: false },
  policy: { nature: "object", document: false, readOnly: false },
  "oidc-provider": { nature: "object", document: false, readOnly: false },
  trust: { nature: "access", document: true, readOnly: false },
  "policy-document": { nature: "access", document: true, readOnly: false },
  "inline-policy": { nature: "access", document: true, readOnly: false },
  attachment: { nature: "access", document: false, readOnly: false },
  boundary: { nature: "access", document: false, readOnly: false },
  membership: { nature: "access", document: false, readOnly: false },
  audience: { nature: "access", document: false, readOnly: false },
  thumbprint: { nature: "detail", document: false, readOnly: false },
  "role-setting": { nature: "detail", document: false, readOnly: false },
  tag: { nature: "detail", document: false, readOnly: false },
  "instance-profile": { nature: "fact", document: false, readOnly: false },
  "policy-holder": { nature: "fact", document: false, readOnly: false },
  credential: { nature: "fact", document: false, readOnly: false, unmodelled: true },
  quota: { nature: "fact", document: false, readOnly: false },
});

declare module "../../../core/kind.ts" {
  interface Kinds extends Record<keyof typeof IAM_KINDS, true> {}
}
