import { defineKinds } from "../../../core/kind.ts";

export const GOOGLE_KINDS = defineKinds("google", {
  bucket: { nature: "object", document: false, readOnly: true },
  "bucket-setting": { nature: "detail", document: false, readOnly: true },
  "bucket-binding": { nature: "access", document: false, readOnly: false },
  "default-object-acl": { nature: "access", document: false, readOnly: false },
  "google-binding": { nature: "access", document: false, readOnly: true },
});

declare module "../../../core/kind.ts" {
  interface Kinds extends Record<keyof typeof GOOGLE_KINDS, true> {}
}
