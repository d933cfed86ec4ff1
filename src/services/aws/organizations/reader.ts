import type { Organizations } from "@aws-sdk/client-organizations";
import type { Entry, Scope } from "../../../core/entry.ts";
import { documentValue } from "../../../core/json.ts";
import { allPages, gather, onDemand, shared } from "../../connection/requests.ts";
import { OutOfReach, outsidePatterns, unless } from "../../failure.ts";
import type { Calls } from "../calls.ts";
import { awsReader, type ReadContext } from "../live.ts";
import { attachment, contentEntry, idOf, isRoot, MANAGEMENT, policySlot, SCP, targetSlot } from "./model.ts";

const READS = [
  "describeOrganization",
  "describePolicy",
  "listParents",
  "listPolicies",
  "listPoliciesForTarget",
  "listTargetsForPolicy",
] as const;

const sdk = () => import("@aws-sdk/client-organizations");
const next = (page: { NextToken?: string }) => page.NextToken;

function organizationsReader(api: Calls<Organizations, (typeof READS)[number]>, { place, reach }: ReadContext) {
  const management = onDemand(async () => (await api.describeOrganization({})).Organization?.MasterAccountId);

  const policy = shared(async (PolicyId): Promise<Entry[]> => {
    const found = (await unless(["PolicyNotFound"], api.describePolicy({ PolicyId })))?.Policy;
    if (!found) return [];
    const { Name = "", Type = SCP } = found.PolicySummary ?? {};
    return [
      { ...policySlot("org-policy", place, PolicyId), value: Name },
      contentEntry(place, PolicyId, Type, documentValue(found.Content ?? "")),
    ];
  });

  /** AWS lists one type at a time. All are asked for, since a policy that is left out would count as absent. */
  const policies = async (TargetId?: string) =>
    gather(Object.values((await sdk()).PolicyType), async (Filter) => {
      const listing = allPages(
        (NextToken) =>
          TargetId
            ? api.listPoliciesForTarget({ TargetId, Filter, NextToken })
            : api.listPolicies({ Filter, NextToken }),
        next,
      );
      // Not every partition has every type.
      const pages = (await unless(Filter === SCP ? [] : ["InvalidInput"], listing)) ?? [];
      return pages.flatMap(({ Policies = [] }) => Policies);
    });

  /** A part of a listing must not pass for all of it. */
  function whole(entries: Entry[]): Entry[] {
    if (!entries.every(reach.mayRead)) throw outsidePatterns();
    return entries;
  }

  const attachments = shared(async (PolicyId) => {
    const listing = allPages((NextToken) => api.listTargetsForPolicy({ PolicyId, NextToken }), next);
    const pages = (await unless(["PolicyNotFound"], listing)) ?? [];
    return pages.flatMap(({ Targets = [] }) =>
      Targets.map(({ TargetId = "" }) => attachment(place, TargetId, PolicyId)),
    );
  });

  async function ancestors(ChildId: string): Promise<string[]> {
    if (isRoot(ChildId)) return [];
    const parent = (await unless(["ChildNotFound"], api.listParents({ ChildId })))?.Parents?.[0]?.Id;
    return parent ? [parent, ...(await ancestors(parent))] : [];
  }

  return async ({ kind, on, item: [policyId] }: Scope): Promise<Entry[]> => {
    if (kind === "org-attachment" && policyId) {
      const found = await attachments(policyId);
      return on === undefined ? whole(found) : found;
    }
    if (on === undefined) {
      if (kind !== "org-policy") throw new OutOfReach("offline-only", "Latchkey does not list a whole organization");
      return whole(
        (await policies()).map(({ Id = "", Name = "" }) => ({ ...policySlot(kind, place, Id), value: Name })),
      );
    }
    const id = idOf({ on });
    if (kind === "org-attachment") return (await policies(id)).map(({ Id = "" }) => attachment(place, id, Id));
    if (kind !== "org-ancestors") return policy(id);
    return [{ ...targetSlot(kind, place, id), value: id === (await management()) ? MANAGEMENT : await ancestors(id) }];
  };
}

export const reader = awsReader(
  {
    prefix: "organizations",
    calls: READS,
    client: async (settings) => new (await sdk()).Organizations(settings),
  },
  organizationsReader,
);
