import type { EKS } from "@aws-sdk/client-eks";
import { unique } from "../../../core/collections.ts";
import type { Entry, Scope } from "../../../core/entry.ts";
import { documentValue } from "../../../core/json.ts";
import type { Kind } from "../../../core/kind.ts";
import { allPages, gather, shared } from "../../connection/requests.ts";
import { OutOfReach, outsidePatterns, unless } from "../../failure.ts";
import type { Calls } from "../calls.ts";
import { awsReader, type ReadContext } from "../live.ts";
import { accessEntryObject, addonObject, eksEntry, partsOf, podIdentityObject } from "./model.ts";

const EKS_READS = [
  "describeAccessEntry",
  "describeFargateProfile",
  "describeNodegroup",
  "describePodIdentityAssociation",
  "listAccessEntries",
  "listAssociatedAccessPolicies",
  "listPodIdentityAssociations",
] as const;

const MISSING = ["ResourceNotFound"];
const next = (page: { nextToken?: string }) => page.nextToken;

/** The add-on that owns an association, whose ARN ends in `addon/CLUSTER/NAME/ID`. */
const addonOf = ({ ownerArn }: { ownerArn?: string }) => ownerArn?.split("/")[2];

function eksReader(eks: Calls<EKS, (typeof EKS_READS)[number]>, { place, reach }: ReadContext) {
  async function accessEntry(on: string): Promise<Entry[]> {
    const { cluster: clusterName, rest: principalArn } = partsOf({ on });
    const { accessEntry: found = {} } = await eks.describeAccessEntry({ clusterName, principalArn });
    const pages = await allPages(
      (nextToken) => eks.listAssociatedAccessPolicies({ clusterName, principalArn, nextToken }),
      next,
    );
    return [
      eksEntry("eks-access-entry", place, on, [], found.type ?? "STANDARD"),
      ...(found.username ? [eksEntry("eks-user-name", place, on, [], found.username)] : []),
      ...(found.kubernetesGroups ?? []).map((group) => eksEntry("eks-group", place, on, [group])),
      ...pages
        .flatMap(({ associatedAccessPolicies = [] }) => associatedAccessPolicies)
        .map(({ policyArn = "", accessScope: { type, namespaces = [] } = {} }) =>
          eksEntry("eks-access-policy", place, on, [policyArn], type === "cluster" || namespaces.toSorted()),
        ),
    ];
  }

  async function podIdentity(on: string): Promise<Entry[]> {
    const { cluster: clusterName, rest } = partsOf({ on });
    const [namespace, serviceAccount] = rest.split("/");
    const pages = await allPages(
      (nextToken) => eks.listPodIdentityAssociations({ clusterName, namespace, serviceAccount, nextToken }),
      next,
    );
    const listed = pages.flatMap(({ associations = [] }) => associations);
    return gather(listed, async ({ associationId }) => {
      const { association = {} } = await eks.describePodIdentityAssociation({ clusterName, associationId });
      const limit = association.policy ? documentValue(association.policy) : true;
      const roles = [association.roleArn || [], association.targetRoleArn || []].flat();
      return [
        eksEntry("eks-pod-identity", place, on),
        ...roles.map((arn) => eksEntry("eks-pod-role", place, on, [arn], limit)),
      ];
    });
  }

  const associationsIn = shared(async (clusterName) => {
    const pages = await allPages((nextToken) => eks.listPodIdentityAssociations({ clusterName, nextToken }), next);
    return pages.flatMap(({ associations = [] }) => associations);
  });

  async function addon(on: string): Promise<Entry[]> {
    const { cluster: clusterName, rest: name } = partsOf({ on });
    const owned = (await associationsIn(clusterName)).filter((listed) => addonOf(listed) === name);
    return gather(owned, async ({ associationId, serviceAccount = "" }) => {
      const { association: { roleArn } = {} } = await eks.describePodIdentityAssociation({
        clusterName,
        associationId,
      });
      return roleArn ? [eksEntry("eks-addon-role", place, on, [roleArn, serviceAccount])] : [];
    });
  }

  async function nodeRole(on: string, type: string, name: string): Promise<Entry[]> {
    const clusterName = partsOf({ on }).cluster;
    const arn =
      type === "node group"
        ? (await eks.describeNodegroup({ clusterName, nodegroupName: name })).nodegroup?.nodeRole
        : (await eks.describeFargateProfile({ clusterName, fargateProfileName: name })).fargateProfile
            ?.podExecutionRoleArn;
    return arn ? [eksEntry("eks-node-role", place, on, [arn, type, name])] : [];
  }

  const [accessEntries, podIdentities, addons] = [shared(accessEntry), shared(podIdentity), shared(addon)];
  function read(on: string, [, type, name]: readonly string[]): Promise<Entry[]> {
    if (on.startsWith("access-entry/")) return accessEntries(on);
    if (on.startsWith("pod-identity/")) return podIdentities(on);
    if (on.startsWith("addon/")) return addons(on);
    if (on.startsWith("cluster/") && type && name) return nodeRole(on, type, name);
    throw new OutOfReach("offline-only", "Latchkey reads only the EKS objects that the manifests name");
  }

  const entriesIn = shared(async (clusterName) => {
    const listing = allPages((nextToken) => eks.listAccessEntries({ clusterName, nextToken }), next);
    // A cluster that only has `aws-auth` refuses the call.
    const pages = (await unless(["InvalidRequest"], listing)) ?? [];
    return pages.flatMap(({ accessEntries = [] }) => accessEntries.map((arn) => accessEntryObject(clusterName, arn)));
  });

  async function objectsIn(cluster: string, kind: Kind): Promise<string[]> {
    if (kind !== "eks-addon-role" && !kind.startsWith("eks-pod-")) return entriesIn(cluster);
    const listed = await associationsIn(cluster);
    if (kind === "eks-addon-role")
      return unique(listed.flatMap((one) => addonOf(one) ?? [])).map((name) => addonObject(cluster, name));
    return listed
      .filter((one) => !addonOf(one))
      .map(({ namespace = "", serviceAccount = "" }) => podIdentityObject(cluster, namespace, serviceAccount));
  }

  async function readScope({ kind, on, item }: Scope): Promise<Entry[]> {
    const [cluster] = item;
    if (on !== undefined || cluster === undefined) return read(on ?? "", item);
    if (!reach.allows(cluster)) throw outsidePatterns();
    return gather(await objectsIn(cluster, kind), (object) => read(object, []));
  }

  return async (scope: Scope) => (await unless(MISSING, readScope(scope))) ?? [];
}

export const reader = awsReader(
  {
    prefix: "eks",
    calls: EKS_READS,
    client: async (settings) => new (await import("@aws-sdk/client-eks")).EKS(settings),
  },
  eksReader,
);
