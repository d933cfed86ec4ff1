/**
 * Service accounts, each on `service_account/EMAIL`, which is also where the bindings on it are.
 *
 * | kind                   | item         | value                   |
 * | ---------------------- | ------------ | ----------------------- |
 * | service-account        |              | true                    |
 * | service-account-status |              | `enabled` or `disabled` |
 * | service-account-key    | the key's id | true                    |
 */
import { type Entry, type Slot, splitObject } from "../../../core/entry.ts";
import { GOOGLE } from "../../../core/places.ts";
import { lastPart } from "../../../core/text.ts";
import { canonicalMember } from "../model.ts";

export const ENABLED = "enabled";
export const DISABLED = "disabled";

export const accountObject = (email: string) => `service_account/${email}`;

export function accountEntry(on: string): Entry {
  return { kind: "service-account", place: GOOGLE, on, item: [], value: true };
}

export function statusEntry(on: string, value: string): Entry {
  return { kind: "service-account-status", place: GOOGLE, on, item: [], value };
}

/** `name` is the key's id, or a path that ends with it. */
export function keyEntry(on: string, name: string): Entry {
  return { kind: "service-account-key", place: GOOGLE, on, item: [lastPart(name)], value: true };
}

export function memberOfAccount({ on }: Slot): string {
  return canonicalMember(`serviceAccount:${splitObject(on)[1]}`);
}

/** Undefined for any other object, for a default account, and for one that is named by its unique id. */
export function projectOfAccount(on: string): string | undefined {
  return /^service_account\/[^@]+@(.+)\.iam\.gserviceaccount\.com$/s.exec(on)?.[1];
}
