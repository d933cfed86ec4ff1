import type { Entry } from "../../../core/entry.ts";
import { CASE_SENSITIVE, defineKinds, type EntryKind } from "../../../core/kind.ts";
import type { State } from "../../../core/state.ts";
import { code } from "../../../core/text.ts";
import { NO_EDGES } from "../../graph.ts";
import { BY_OBJECT_NAME, NO_WRITER } from "../../live.ts";
import { GOOGLE_PROJECT, type NameLookup, NO_LOOKUPS, REVIEW_ONLY } from "../../operations.ts";
import type { Grant } from "../../permissions.ts";
import type { Service } from "../../service.ts";
import { googleDrift } from "../drift.ts";
import { describeObject, namesOfMember } from "../model.ts";
import { googleSandbox } from "../sandbox.ts";
import { accountEntry, ENABLED, memberOfAccount, projectOfAccount } from "./model.ts";
import { SERVICE_ACCOUNT_TYPES } from "./resource-types.ts";
import { accountLockoutRule, deletedAccountsRule } from "./rules.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "service-account": true;
    "service-account-status": true;
    "service-account-key": true;
  }
}

const ACCESS: EntryKind = { nature: "access", document: false, readOnly: true, ignoresCase: CASE_SENSITIVE };

const WHAT: Readonly<Record<string, string>> = {
  "service-account-status": "the enabled or disabled state",
  "service-account-key": "a key",
};

function grantOf(entry: Entry, other: State): Grant | undefined {
  if (entry.kind === "service-account-key")
    return { principal: "key holder", name: "service account key", level: "act as", on: describeObject(entry) };
  // An account that comes or goes gains and loses through its bindings.
  if (entry.value !== ENABLED || !other.get(entry)) return undefined;
  const on = `project ${code(projectOfAccount(entry.on) ?? "")}`;
  return { principal: memberOfAccount(entry), title: "an enabled account", on };
}

/** Nothing but its id tells one key from another, so a declared key is found only where the account has just one. */
function onlyKey(entry: Entry): NameLookup | undefined {
  if (entry.kind !== "service-account-key") return undefined;
  return {
    name: entry.item[0] ?? "",
    scope: { kind: entry.kind, place: entry.place, on: entry.on, item: [] },
    resolve: ([key, other]) => (other ? undefined : key?.item[0]),
  };
}

export const googleServiceAccounts: Service = {
  id: "google-service-accounts",
  kinds: defineKinds("google-service-accounts", {
    "service-account": { ...ACCESS, nature: "object" },
    "service-account-status": { ...ACCESS, mandatory: true },
    "service-account-key": ACCESS,
  }),
  types: SERVICE_ACCOUNT_TYPES,
  model: {
    describe: (slot) => ({ object: describeObject(slot), what: WHAT[slot.kind] ?? "exists" }),
    requires: ({ kind, on }) => (kind === "service-account" ? [] : [accountEntry(on)]),
    affected: (entry) => ({ names: namesOfMember(memberOfAccount(entry)) }),
    isCostlyToRecreate: () => true,
  },
  permissions: { grantOf },
  live: { names: BY_OBJECT_NAME, reader: async () => (await import("./reader.ts")).reader, writer: NO_WRITER },
  graph: NO_EDGES,
  operations: { ...REVIEW_ONLY, target: GOOGLE_PROJECT, lookups: { ...NO_LOOKUPS, generatedName: onlyKey } },
  checks: {
    limits: [],
    principalIdentity: (object) =>
      object.kind === "service-account"
        ? { name: memberOfAccount(object), advice: "Keep the account, or apply its grants again straight afterwards." }
        : undefined,
  },
  rules: [deletedAccountsRule, accountLockoutRule],
  drift: googleDrift,
  export: "not exported",
  sandbox: { ...googleSandbox, types: {} },
};
