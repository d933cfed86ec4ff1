/** AWS's managed policies, as they were when this release was built. Nothing is read until one is asked for. */
import type { Json } from "../core/json.ts";
import { parseArn, shortName } from "./arn.ts";
import { type Policy, parsePolicy } from "./document.ts";
import { type ManagedPolicyListing, readDocument, readListings } from "./managed-files.ts";

export const ADMINISTRATOR = parsePolicy({ Statement: { Effect: "Allow", Action: "*", Resource: "*" } });

let listings: ReadonlyMap<string, ManagedPolicyListing> | undefined;
const parsed = new Map<string, Policy>();

/** By lower-case name, since IAM's names are unique whatever their case and path. */
export function managedPolicies(): ReadonlyMap<string, ManagedPolicyListing> {
  listings ??= new Map(readListings().map((listing) => [listing.name.toLowerCase(), listing]));
  return listings;
}

export function isAwsManaged(policyArn: string): boolean {
  return parseArn(policyArn)?.account === "aws";
}

/** The document that ships for one of AWS's own policies. Undefined for any other, and for a name that is not listed. */
export function managedDocument(policyArn: string): Json | undefined {
  const listing = isAwsManaged(policyArn) ? managedPolicies().get(shortName(policyArn).toLowerCase()) : undefined;
  if (!listing) return undefined;
  const document = readDocument(listing);
  // The documents are those of the `aws` partition. The others have the same with their own ARNs, give or take a service.
  const partition = /^arn:aws-[a-z-]+:/.exec(policyArn)?.[0];
  return partition ? JSON.parse(JSON.stringify(document).replaceAll("arn:aws:", partition)) : document;
}

/** `managedDocument`, parsed once. AWS edits its policies, so a document that was read live comes before this. */
export function presumedPolicy(policyArn: string): Policy | undefined {
  const known = parsed.get(policyArn);
  if (known) return known;
  const document = managedDocument(policyArn);
  if (document === undefined) return undefined;
  const policy = parsePolicy(document);
  parsed.set(policyArn, policy);
  return policy;
}
