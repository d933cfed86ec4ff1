import { CASE_SENSITIVE, defineKinds } from "../../../core/kind.ts";

export const LOGS_KINDS = defineKinds("logs", {
  "log-policy": {
    nature: "access",
    document: { type: "resource", needsResource: false, needsArns: true },
    readOnly: true,
    ignoresCase: CASE_SENSITIVE,
  },
});

declare module "../../../core/kind.ts" {
  interface Kinds extends Record<keyof typeof LOGS_KINDS, true> {}
}
