/** In each account that it is assigned to, a permission set is an IAM role. IAM's own code says what that role may do. */
import type { Entry, Slot } from "../../../core/entry.ts";
import { Draft, type State } from "../../../core/state.ts";
import { iamEntry, objectSlot } from "../iam/model.ts";
import { displayName, type SsoObject } from "./model.ts";

export const POLICY_KINDS = ["sso-policy", "sso-inline-policy", "sso-boundary"] as const;

/** The real name ends in an id that only the account knows. */
export function roleOf(set: SsoObject, account: string, state: State): Slot {
  return objectSlot(account, `role/AWSReservedSSO_${displayName(set, state)}_0000000000000000`);
}

/** The state with that role in it. */
export function withRole(state: State, set: Slot, role: Slot): State {
  const { place, on } = role;
  const arnOf = (policy: string) => (policy.startsWith("policy/") ? `arn:aws:iam::${place}:${policy}` : policy);
  const provisioned = ({ kind, item: [policy = ""], value }: Entry): Entry[] => {
    if (kind === "sso-policy") return [iamEntry("attachment", place, on, [arnOf(policy)])];
    if (kind === "sso-boundary") return [iamEntry("boundary", place, on, [], arnOf(String(value)))];
    return kind === "sso-inline-policy" ? [iamEntry("inline-policy", place, on, ["AwsSSOInlinePolicy"], value)] : [];
  };
  const draft = new Draft(state);
  draft.put({ ...role, value: { path: "/aws-reserved/sso.amazonaws.com/" } });
  for (const entry of state.beside(set).flatMap(provisioned)) draft.put(entry);
  return draft;
}

export function policiesOn(state: State, set: Slot): Entry[] {
  return state.beside(set).filter(isPolicy);
}

export function isPolicy({ kind }: Slot): boolean {
  return POLICY_KINDS.some((one) => one === kind);
}
