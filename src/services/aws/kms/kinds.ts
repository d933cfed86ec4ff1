import { defineKinds } from "../../../core/kind.ts";

export const KMS_KINDS = defineKinds("kms", {
  "kms-key": { nature: "object", document: false, readOnly: true },
  "kms-alias": { nature: "fact", document: false, readOnly: false },
  "key-policy": { nature: "access", document: true, readOnly: true },
});

declare module "../../../core/kind.ts" {
  interface Kinds extends Record<keyof typeof KMS_KINDS, true> {}
}
