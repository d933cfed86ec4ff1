import { CASE_SENSITIVE, defineKinds } from "../../../core/kind.ts";

export const STORAGE_KINDS = defineKinds("google-storage", {
  bucket: { nature: "object", document: false, readOnly: true, ignoresCase: CASE_SENSITIVE },
  "bucket-setting": { nature: "detail", document: false, readOnly: true, ignoresCase: CASE_SENSITIVE },
  "bucket-binding": { nature: "access", document: false, readOnly: false, ignoresCase: CASE_SENSITIVE },
  "default-object-acl": { nature: "access", document: false, readOnly: false, ignoresCase: CASE_SENSITIVE },
});

declare module "../../../core/kind.ts" {
  interface Kinds extends Record<keyof typeof STORAGE_KINDS, true> {}
}
