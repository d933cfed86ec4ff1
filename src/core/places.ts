import type { Scope } from "./entry.ts";
import type { Destination } from "./resource.ts";
import { symbol } from "./symbol.ts";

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

const COMMERCIAL = { id: "aws", regionPrefix: "", dnsSuffix: "amazonaws.com" };

/** A test compares these with the AWS SDK's list, which is too slow to load for an offline plan. */
export const PARTITIONS = [
  { id: "aws-cn", regionPrefix: "cn-", dnsSuffix: "amazonaws.com.cn" },
  { id: "aws-eusc", regionPrefix: "eusc-", dnsSuffix: "amazonaws.eu" },
  { id: "aws-iso", regionPrefix: "us-iso-", dnsSuffix: "c2s.ic.gov" },
  { id: "aws-iso-b", regionPrefix: "us-isob-", dnsSuffix: "sc2s.sgov.gov" },
  { id: "aws-iso-e", regionPrefix: "eu-isoe-", dnsSuffix: "cloud.adc-e.uk" },
  { id: "aws-iso-f", regionPrefix: "us-isof-", dnsSuffix: "csp.hci.ic.gov" },
  { id: "aws-us-gov", regionPrefix: "us-gov-", dnsSuffix: "amazonaws.com" },
  COMMERCIAL,
] as const;

export function partitionOf(region: string): string {
  return (PARTITIONS.find(({ regionPrefix }) => region.startsWith(regionPrefix)) ?? COMMERCIAL).id;
}

export function dnsSuffixOf(partition: string): string {
  return (PARTITIONS.find(({ id }) => id === partition) ?? COMMERCIAL).dnsSuffix;
}

/** The AWS account or Google project that a scope is in. Google's places do not tell, so the provider's is taken. */
export function accountOf(scope: Scope, { googleProject }: Destination): string {
  return scope.place === GOOGLE ? googleProject : splitPlace(scope).account;
}
