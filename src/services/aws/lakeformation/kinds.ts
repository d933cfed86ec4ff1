import { CASE_SENSITIVE, defineKinds } from "../../../core/kind.ts";

export const LAKE_KINDS = defineKinds("lakeformation", {
  "lake-target": {
    nature: "object",
    document: false,
    readOnly: true,
    ignoresCase: CASE_SENSITIVE,
    onlyReferenced: true,
  },
  "lake-grant": { nature: "access", document: false, readOnly: false, ignoresCase: CASE_SENSITIVE },
  "lake-grant-option": { nature: "access", document: false, readOnly: false, ignoresCase: CASE_SENSITIVE },
  "lake-admin": { nature: "access", document: false, readOnly: false, ignoresCase: CASE_SENSITIVE },
  "lake-read-only-admin": { nature: "access", document: false, readOnly: false, ignoresCase: CASE_SENSITIVE },
  "lake-default": { nature: "access", document: false, readOnly: false, ignoresCase: CASE_SENSITIVE },
  "lake-trusted-owner": { nature: "access", document: false, readOnly: false, ignoresCase: CASE_SENSITIVE },
});

declare module "../../../core/kind.ts" {
  interface Kinds extends Record<keyof typeof LAKE_KINDS, true> {}
}
