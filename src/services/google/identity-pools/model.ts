/**
 * Workload identity pools, each on `identity_pool/PROJECT/ID`.
 *
 * | kind                 | item              | value                   |
 * | -------------------- | ----------------- | ----------------------- |
 * | identity-pool        |                   | true                    |
 * | identity-pool-status |                   | `enabled` or `disabled` |
 * | identity-provider    | the provider's id | a `Provider`            |
 */
import type { Entry, Slot } from "../../../core/entry.ts";
import { documentValue, type Json } from "../../../core/json.ts";
import { GOOGLE } from "../../../core/places.ts";
import type { State } from "../../../core/state.ts";
import type { PoolProvider } from "../api.ts";
import { DISABLED, ENABLED } from "../service-accounts/model.ts";

export type Provider = {
  /** An OIDC issuer's URL, `aws:ACCOUNT`, `saml` or `x509`. */
  readonly issuer: string;
  /** Empty for none. */
  readonly condition: string;
  readonly mapping: Json;
  readonly audiences: string[];
  /** The keys or certificates that it trusts, where the issuer does not publish them. */
  readonly keys: Json;
  readonly status: string;
};

export const poolObject = (project: string, id: string) => `identity_pool/${project}/${id}`;

export function splitPool(on: string): { project: string; id: string } {
  const [, project = "", id = ""] = on.split("/");
  return { project, id };
}

export function poolEntry(on: string): Entry {
  return { kind: "identity-pool", place: GOOGLE, on, item: [], value: true };
}

/** `disabled` is text only where it is unknown. */
const statusOf = (disabled: boolean | string | undefined) =>
  typeof disabled === "string" ? disabled : disabled ? DISABLED : ENABLED;

export function poolStatus(on: string, disabled?: boolean | string): Entry {
  return { ...poolEntry(on), kind: "identity-pool-status", value: statusOf(disabled) };
}

export function providerEntry(on: string, id: string, given: PoolProvider): Entry {
  const { oidc, aws, saml, x509 } = given;
  const anchors = x509?.trustStore?.trustAnchors?.map(({ pemCertificate = "" }) => pemCertificate.trim());
  const value: Provider = {
    issuer: oidc?.issuerUri ?? (aws ? `aws:${aws.accountId}` : saml ? "saml" : "x509"),
    condition: given.attributeCondition?.trim() ?? "",
    mapping: given.attributeMapping ?? {},
    audiences: oidc?.allowedAudiences?.toSorted() ?? [],
    keys: oidc?.jwksJson ? documentValue(oidc.jwksJson) : (saml?.idpMetadataXml.trim() ?? anchors ?? null),
    status: statusOf(given.disabled),
  };
  return { kind: "identity-provider", place: GOOGLE, on, item: [id], value };
}

export const providerOf = ({ value }: Entry) => value as Provider;

/** The providers that can exchange a token, in one pool or in all. */
export function activeProviders(state: State, on?: string): Entry[] {
  return state
    .within({ kind: "identity-provider", place: GOOGLE, on, item: [] })
    .filter((entry) => providerOf(entry).status !== DISABLED && state.get(poolStatus(entry.on))?.value !== DISABLED);
}

/** A member names its pool's project by number, which manifests do not tell, so only the pool's id is compared. */
export function isInPool(member: string, { on }: Pick<Slot, "on">): boolean {
  return member.includes(`/workloadIdentityPools/${splitPool(on).id}/`);
}
