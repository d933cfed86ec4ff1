import { defineKinds } from "../../../core/kind.ts";

export const S3_KINDS = defineKinds("s3", {
  "s3-policy": { nature: "access", document: true, readOnly: true },
  "s3-public-block": { nature: "access", document: false, readOnly: true },
});

declare module "../../../core/kind.ts" {
  interface Kinds extends Record<keyof typeof S3_KINDS, true> {}
}
