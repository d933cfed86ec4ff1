import type { Scope } from "../access/entry.ts";
import { symbol } from "../access/symbol.ts";

/** Shared by every project that names none, so that such projects can still meet. */
export const UNKNOWN_ACCOUNT = symbol("account");
export const UNKNOWN_REGION = symbol("region");
export const UNKNOWN_GOOGLE_PROJECT = symbol("project");

/** Google's names are global, so all of Google is one place. */
export const GOOGLE = "google";

/** An id that is not one is taken for a Google project's. */
export function isAwsAccount(id: string): boolean {
  return /^\d{12}$/.test(id);
}

export function regionalPlace(account: string, region: string): string {
  return `${account}/${region}`;
}

export function splitPlace({ place }: Pick<Scope, "place">): { account: string; region?: string } {
  const [account = "", region] = place.split("/");
  return { account, region };
}

export function partitionOf(region: string): string {
  if (region.startsWith("cn-")) return "aws-cn";
  return region.startsWith("us-gov-") ? "aws-us-gov" : "aws";
}
