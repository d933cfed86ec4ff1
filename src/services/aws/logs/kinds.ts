import { defineKinds } from "../../../core/kind.ts";

export const LOGS_KINDS = defineKinds("logs", {
  "log-policy": { nature: "access", document: true, readOnly: true },
});

declare module "../../../core/kind.ts" {
  interface Kinds extends Record<keyof typeof LOGS_KINDS, true> {}
}
