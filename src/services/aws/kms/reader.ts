import type { KMS } from "@aws-sdk/client-kms";
import { type Entry, type Scope, splitObject } from "../../../core/entry.ts";
import { documentValue } from "../../../core/json.ts";
import { allPages, gather, onDemand, shared } from "../../connection/requests.ts";
import { outsidePatterns, unless } from "../../failure.ts";
import type { Calls } from "../calls.ts";
import { awsReader, type ReadContext } from "../live.ts";
import { documentOf } from "../resource-policy/statements.ts";
import { grantStatement } from "./grants.ts";
import { aliasEntry, keyEntry, keyObject, keyPolicy } from "./model.ts";

const KMS_READS = ["getKeyPolicy", "listAliases", "listGrants", "listKeys"] as const;

type KmsReads = Calls<KMS, (typeof KMS_READS)[number]>;

/** Only a bare id: an ARN could name a key of another account. */
const KEY_ID = /^[\w-]+$/;
const NO_KEY = ["NotFound", "InvalidArn"];

const nextMarker = (page: { Truncated?: boolean; NextMarker?: string }) =>
  page.Truncated ? page.NextMarker : undefined;

function kmsReader(kms: KmsReads, { place, reach }: ReadContext) {
  const aliases = onDemand(async () => {
    const pages = await allPages((Marker) => kms.listAliases({ Marker, Limit: 100 }), nextMarker);
    // AWS reserves an alias for each of its services before there is a key behind it.
    return pages
      .flatMap(({ Aliases = [] }) => Aliases)
      .flatMap(({ AliasName: on, TargetKeyId: id }) => (on && id ? [{ on, id }] : []));
  });

  const keyIds = onDemand(async () => {
    const pages = await allPages((Marker) => kms.listKeys({ Marker, Limit: 1000 }), nextMarker);
    return pages.flatMap(({ Keys = [] }) => Keys.map(({ KeyId = "" }) => KeyId));
  });

  const policyOf = shared(async (KeyId): Promise<Entry[]> => {
    if (!KEY_ID.test(KeyId)) return [];
    const found = await unless(NO_KEY, kms.getKeyPolicy({ KeyId, PolicyName: "default" }));
    return found?.Policy ? [keyPolicy(place, keyObject(KeyId), documentValue(found.Policy))] : [];
  });

  const grantsOf = shared(async (KeyId): Promise<Entry[]> => {
    if (!KEY_ID.test(KeyId)) return [];
    const pages = await unless(
      NO_KEY,
      allPages((Marker) => kms.listGrants({ KeyId, Marker, Limit: 100 }), nextMarker),
    );
    const grants = (pages ?? []).flatMap(({ Grants = [] }) => Grants);
    return grants.map(({ GrantId = "", GranteePrincipal: grantee = "", Operations: operations = [], Constraints }) => {
      const [equals, subset] = [Constraints?.EncryptionContextEquals, Constraints?.EncryptionContextSubset];
      const value = documentOf(grantStatement({ grantee, operations, equals, subset }));
      return { kind: "key-grant", place, on: keyObject(KeyId), item: [GrantId], value };
    });
  });

  /** A key has no name, so it is within reach when its id or one of its aliases is. */
  async function withinReach(ids: readonly string[]): Promise<readonly string[]> {
    if (ids.every(reach.allows)) return ids;
    const named = new Set((await aliases()).filter(({ on }) => reach.allows(splitObject(on)[1])).map(({ id }) => id));
    return ids.filter((id) => named.has(id) || reach.allows(id));
  }

  return async ({ kind, on }: Scope): Promise<readonly Entry[]> => {
    if (kind === "kms-alias") return (await aliases()).map((alias) => aliasEntry(place, alias.on, alias.id));
    const ids = await withinReach(on === undefined ? await keyIds() : [splitObject(on)[1]]);
    if (on !== undefined && ids.length === 0) throw outsidePatterns();
    if (kind === "key-policy") return gather(ids, policyOf);
    if (kind === "key-grant") return gather(ids, grantsOf);
    // Listed, not described: a key's own policy can deny every other call about it.
    const existing = new Set(await keyIds());
    return ids.filter((id) => existing.has(id)).map((id) => keyEntry(place, keyObject(id)));
  };
}

export const reader = awsReader(
  {
    prefix: "kms",
    calls: KMS_READS,
    client: async (settings) => new (await import("@aws-sdk/client-kms")).KMS(settings),
  },
  kmsReader,
);
