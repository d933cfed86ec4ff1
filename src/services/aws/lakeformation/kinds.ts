import { defineKinds } from "../../../core/kind.ts";

export const LAKE_KINDS = defineKinds("lakeformation", {
  "lake-target": { nature: "object", document: false, readOnly: true },
  "lake-grant": { nature: "access", document: false, readOnly: false },
  "lake-grant-option": { nature: "access", document: false, readOnly: false },
  "lake-admin": { nature: "access", document: false, readOnly: false },
  "lake-read-only-admin": { nature: "access", document: false, readOnly: false },
  "lake-default": { nature: "access", document: false, readOnly: false },
  "lake-trusted-owner": { nature: "access", document: false, readOnly: false },
});

declare module "../../../core/kind.ts" {
  interface Kinds extends Record<keyof typeof LAKE_KINDS, true> {}
}
