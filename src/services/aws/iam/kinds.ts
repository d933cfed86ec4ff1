import { defineKinds, type IgnoresCase } from "../../../core/kind.ts";
import { policyDocument } from "../../../policy/document.ts";

/** IAM names ignore case, except an OIDC provider's URL. */
const objectName: IgnoresCase = (on) => (on.startsWith("oidc-provider/") ? "nothing" : "object");
const bothNames: IgnoresCase = () => "object-and-item";
/** Tag keys ignore case on roles and users only. */
const tagNames: IgnoresCase = (on) => (/^(role|user)\//.test(on) ? "object-and-item" : objectName(on));

export const IAM_KINDS = defineKinds("iam", {
  role: { nature: "object", document: false, readOnly: false, ignoresCase: objectName },
  user: { nature: "object", document: false, readOnly: false, ignoresCase: objectName },
  group: { nature: "object", document: false, readOnly: false, ignoresCase: objectName },
  policy: { nature: "object", document: false, readOnly: false, ignoresCase: objectName },
  "oidc-provider": { nature: "object", document: false, readOnly: false, ignoresCase: objectName },
  trust: {
    nature: "access",
    document: policyDocument({ type: "trust" }),
    readOnly: false,
    ignoresCase: objectName,
    mandatory: true,
  },
  "policy-document": {
    nature: "access",
    document: policyDocument({ type: "identity" }),
    readOnly: false,
    ignoresCase: objectName,
    mandatory: true,
  },
  "inline-policy": {
    nature: "access",
    document: policyDocument({ type: "identity" }),
    readOnly: false,
    ignoresCase: bothNames,
  },
  attachment: { nature: "access", document: false, readOnly: false, ignoresCase: bothNames },
  boundary: { nature: "access", document: false, readOnly: false, ignoresCase: objectName },
  membership: { nature: "access", document: false, readOnly: false, ignoresCase: bothNames },
  audience: { nature: "access", document: false, readOnly: false, ignoresCase: objectName },
  thumbprint: { nature: "detail", document: false, readOnly: false, ignoresCase: objectName, listed: true },
  "role-setting": {
    nature: "detail",
    document: false,
    readOnly: false,
    ignoresCase: objectName,
    reportedWhenLeft: ["maxSessionDuration"],
  },
  tag: { nature: "detail", document: false, readOnly: false, ignoresCase: tagNames },
  profile: { nature: "object", document: false, readOnly: false, ignoresCase: objectName },
  "instance-profile": { nature: "access", document: false, readOnly: false, ignoresCase: bothNames },
  "access-key": { nature: "access", document: false, readOnly: true, ignoresCase: objectName },
  "login-profile": { nature: "access", document: false, readOnly: true, ignoresCase: objectName },
  "policy-holder": { nature: "fact", document: false, readOnly: false, ignoresCase: objectName },
  credential: { nature: "fact", document: false, readOnly: false, ignoresCase: objectName, unmodelled: true },
  quota: { nature: "fact", document: false, readOnly: false, ignoresCase: objectName },
});

declare module "../../../core/kind.ts" {
  interface Kinds extends Record<keyof typeof IAM_KINDS, true> {}
}
