import { countLimit, type ServiceChecks } from "../../../checks.ts";
import { isSamePrincipal } from "../../iam/model.ts";

export const lakeChecks: ServiceChecks = {
  limits: [countLimit("lake-admin", "administrators", 30)],
  leftover: ({ kind, item: [principal = ""] }, { actors }) => ({
    isNeededByActor: kind === "lake-admin" && actors.some(({ id }) => isSamePrincipal(id, principal)),
  }),
  boundPrincipal: ({ kind, item: [principal] }) =>
    kind === "lake-grant" || kind === "lake-admin" || kind === "lake-read-only-admin" ? principal : undefined,
  // A session among the administrators is a lockout.
  reportsCallerSession: ({ kind }) => kind === "lake-admin",
};
