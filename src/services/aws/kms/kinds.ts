import { CASE_SENSITIVE, defineKinds } from "../../../core/kind.ts";

export const KMS_KINDS = defineKinds("kms", {
  "kms-key": { nature: "object", document: false, readOnly: true, ignoresCase: CASE_SENSITIVE },
  "kms-alias": { nature: "fact", document: false, readOnly: false, ignoresCase: CASE_SENSITIVE },
  "key-policy": {
    nature: "access",
    document: { type: "resource", needsResource: false, needsArns: false },
    readOnly: true,
    ignoresCase: CASE_SENSITIVE,
  },
});

declare module "../../../core/kind.ts" {
  interface Kinds extends Record<keyof typeof KMS_KINDS, true> {}
}
