import type { Entry } from "../../../core/entry.ts";
import { CASE_SENSITIVE, defineKinds, type EntryKind } from "../../../core/kind.ts";
import type { State } from "../../../core/state.ts";
import { code } from "../../../core/text.ts";
import { NO_WRITER } from "../../live.ts";
import { GOOGLE_PROJECT, REVIEW_ONLY } from "../../operations.ts";
import type { Grant } from "../../permissions.ts";
import type { Service } from "../../service.ts";
import { googleDrift } from "../drift.ts";
import { describeObject } from "../model.ts";
import { googleSandbox } from "../sandbox.ts";
import { identityPoolGraph } from "./graph.ts";
import { activeProviders, poolEntry, providerOf } from "./model.ts";
import { IDENTITY_POOL_TYPES } from "./resource-types.ts";
import { identityPoolLockoutRule, identityPoolRule } from "./rules.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "identity-pool": true;
    "identity-pool-status": true;
    "identity-provider": true;
  }
}

const ACCESS: EntryKind = { nature: "access", document: false, readOnly: true, ignoresCase: CASE_SENSITIVE };

/** A pool that is enabled or disabled gives or takes what each of its providers admits. */
function grantOf(entry: Entry, other: State, own: State): Grant[] {
  const isToggled = entry.kind === "identity-pool-status" && other.get(entry) !== undefined;
  return activeProviders(own, entry.on)
    .filter(({ item }) => isToggled || (entry.kind === "identity-provider" && item[0] === entry.item[0]))
    .map((through) => {
      const { issuer, condition } = providerOf(through);
      const limit = condition === "" ? {} : { condition };
      return { principal: issuer, name: "sign-in", level: "act as", on: describeObject(entry), ...limit, through };
    });
}

export const googleIdentityPools: Service = {
  id: "google-identity-pools",
  kinds: defineKinds("google-identity-pools", {
    "identity-pool": { ...ACCESS, nature: "object" },
    "identity-pool-status": { ...ACCESS, mandatory: true },
    "identity-provider": ACCESS,
  }),
  types: IDENTITY_POOL_TYPES,
  model: {
    describe(slot) {
      const own = slot.kind === "identity-pool" ? "exists" : "the enabled or disabled state";
      const what = slot.kind === "identity-provider" ? `provider ${code(slot.item[0] ?? "")}` : own;
      return { object: describeObject(slot), what };
    },
    requires: ({ kind, on }) => (kind === "identity-pool" ? [] : [poolEntry(on)]),
    affected: () => ({ names: [] }),
  },
  permissions: { grantOf },
  live: {
    // They say who the members of a project's policy are, and that is read whatever the operator's patterns are.
    names: { namesOf: () => [], isAlwaysRead: () => true },
    reader: async () => (await import("./reader.ts")).reader,
    writer: NO_WRITER,
  },
  graph: identityPoolGraph,
  operations: { ...REVIEW_ONLY, target: GOOGLE_PROJECT },
  checks: {
    limits: [],
    assumption: ({ slot, before }) =>
      !before && slot.kind !== "identity-pool-status"
        ? "The id of a new identity pool or provider is taken not to have been deleted in the last 30 days, for which Google keeps it."
        : undefined,
  },
  rules: [identityPoolRule, identityPoolLockoutRule],
  drift: googleDrift,
  export: "not exported",
  sandbox: { ...googleSandbox, types: {} },
};
