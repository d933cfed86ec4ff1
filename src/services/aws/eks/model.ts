/**
 * EKS's entries. The place is `ACCOUNT/REGION`. `aws-auth` is inside its cluster, which a Kubernetes provider does not
 * name, so its place is the account and its cluster is a symbol that stands for that provider. On an access entry, a pod
 * identity or an add-on, the item starts with the cluster, before what the table gives. So one scope spans all that a cluster
 * has of a kind. A pod identity that an add-on owns is on the add-on, since EKS chooses its namespace.
 *
 * | kind              | on                                | item                    | value                      |
 * | ----------------- | --------------------------------- | ----------------------- | -------------------------- |
 * | eks-access-entry  | `access-entry/CLUSTER/ARN`        |                         | its type                   |
 * | eks-group         | access entry                      | Kubernetes group        | true                       |
 * | eks-user-name     | access entry                      |                         | Kubernetes user name       |
 * | eks-access-policy | access entry                      | policy ARN              | namespaces, or true        |
 * | eks-pod-identity  | `pod-identity/CLUSTER/NS/ACCOUNT` |                         | true                       |
 * | eks-pod-role      | pod identity                      | role ARN                | session policy, or true    |
 * | eks-addon-role    | `addon/CLUSTER/NAME`              | role, service account   | true                       |
 * | eks-node-role     | `cluster/CLUSTER`                 | role ARN, type, name    | true                       |
 * | aws-auth-list     | `aws-auth/CLUSTER`                | key, such as `mapRoles` | true                       |
 * | aws-auth-mapping  | `aws-auth/CLUSTER`                | key, principal, group   | true; user name for no group |
 */
import { type Entry, type Slot, slotOf } from "../../../core/entry.ts";
import type { Json } from "../../../core/json.ts";
import type { Kind } from "../../../core/kind.ts";
import { hasUnknown, mayEqual } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { principalOfArn, shortName } from "../../../policy/arn.ts";
import type { Tristate } from "../../../policy/tristate.ts";
import type { ServiceModel } from "../../service.ts";
import { principalSpellings } from "../iam/affected.ts";

export const CLUSTER_ADMIN_POLICY = "AmazonEKSClusterAdminPolicy";
export const MASTERS = "system:masters";

const PARENTS: Readonly<Record<string, Kind>> = {
  "access-entry": "eks-access-entry",
  "pod-identity": "eks-pod-identity",
};

const startsWithCluster = (type: string) => type in PARENTS || type === "addon";

export function eksEntry(kind: Kind, place: string, on: string, item: string[] = [], value: Json = true): Entry {
  const { type, cluster } = partsOf({ on });
  return { kind, place, on, item: startsWithCluster(type) ? [cluster, ...item] : item, value };
}

/** The item without the cluster that it may start with. */
export const ownItem = (slot: Slot) => slot.item.slice(startsWithCluster(partsOf(slot).type) ? 1 : 0);

export const accessEntryObject = (cluster: string, arn: string) => `access-entry/${cluster}/${arn}`;

export const podIdentityObject = (cluster: string, namespace: string, serviceAccount: string) =>
  `pod-identity/${cluster}/${namespace}/${serviceAccount}`;

export const addonObject = (cluster: string, name: string) => `addon/${cluster}/${name}`;

/** Whether it gives a role, which is first in its own item, to the pods of a service account. */
export const isPodRole = ({ kind }: Slot) => kind === "eks-pod-role" || kind === "eks-addon-role";

/** As `NAMESPACE/NAME`. An add-on's has its name alone. */
export function serviceAccountOf(slot: Slot): string {
  return slot.kind === "eks-addon-role" ? (ownItem(slot)[1] ?? "") : partsOf(slot).rest;
}

/** The service account as Kubernetes writes it, with a placeholder for the namespace of an add-on's. */
export function subjectOf(slot: Slot): string {
  const namespace = slot.kind === "eks-addon-role" ? "NAMESPACE:" : "";
  return `system:serviceaccount:${namespace}${serviceAccountOf(slot).replace("/", ":")}`;
}

/** `rest` is an access entry's principal, an add-on's name, or a pod identity's `NAMESPACE/SERVICE_ACCOUNT`. */
export function partsOf({ on }: Pick<Slot, "on">): { type: string; cluster: string; rest: string } {
  const [type = "", cluster = "", ...rest] = on.split("/");
  return { type, cluster, rest: rest.join("/") };
}

export const clusterName = (slot: Slot) => `EKS cluster ${code(partsOf(slot).cluster)}`;

/** The AWS principal that the entry lets into its cluster. */
export function memberOf(slot: Slot): string | undefined {
  if (slot.kind === "aws-auth-mapping") return slot.item[1];
  if (slot.kind === "eks-node-role") return slot.item[0];
  const { type, rest } = partsOf(slot);
  return type === "access-entry" ? rest : undefined;
}

/** Whether two ARNs name one role or user, whatever their paths. An account that is not known is taken to fit. */
export function isSameMember(a: string, b: string): Tristate {
  const [one, other] = [principalOfArn(a), principalOfArn(b)];
  if (!one || !other) return a === b ? "yes" : mayEqual(a, b) ? "maybe" : "no";
  if (!mayEqual(one.account, other.account) || !mayEqual(one.on, other.on)) return "no";
  return one.on === other.on ? "yes" : "maybe";
}

export function makesAdministrator(entry: Entry): Tristate {
  const [{ kind, value }, item] = [entry, ownItem(entry)];
  const is = (text: string, wanted: string) => (text === wanted ? "yes" : mayEqual(text, wanted) ? "maybe" : "no");
  if (kind === "aws-auth-mapping") return is(item[2] ?? "", MASTERS);
  if (kind !== "eks-access-policy" || Array.isArray(value)) return "no";
  const named = is(shortName(item[0] ?? ""), CLUSTER_ADMIN_POLICY);
  return named === "yes" && hasUnknown(value) ? "maybe" : named;
}

/** Whether it maps a principal to a Kubernetes group or user, other than those that every cluster has for administrators and nodes. */
export function isLeftToRbac({ kind, item, value }: Entry): boolean {
  const names: Partial<Record<Entry["kind"], unknown>> = {
    "eks-group": item[1],
    "eks-user-name": value,
    "aws-auth-mapping": item[2] || value,
  };
  const name = names[kind];
  return typeof name === "string" && !/^(system:(masters|bootstrappers|node.*))?$/s.test(name);
}

function describeObject(slot: Slot): string {
  const { type, rest } = partsOf(slot);
  if (type === "access-entry") return `the access entry of ${code(shortName(rest))} in ${clusterName(slot)}`;
  if (type === "pod-identity") return `the pod identity of ${code(rest)} in ${clusterName(slot)}`;
  if (type === "addon") return `add-on ${code(rest)} of ${clusterName(slot)}`;
  return type === "aws-auth" ? `${code("aws-auth")} of ${clusterName(slot)}` : clusterName(slot);
}

function describeItem(slot: Slot): string {
  const [{ kind }, [first = "", member = "", group = ""]] = [slot, ownItem(slot)];
  if (kind === "eks-group") return `Kubernetes group ${code(first)}`;
  if (kind === "eks-user-name") return "the Kubernetes user name";
  if (kind === "eks-addon-role") return `role ${code(shortName(first))} of service account ${code(member)}`;
  if (kind === "eks-node-role") return `node role ${code(shortName(first))}`;
  if (kind !== "aws-auth-mapping") return first ? code(shortName(first)) : "exists";
  return `${group ? `Kubernetes group ${code(group)} for` : "the mapping of"} ${code(shortName(member))}`;
}

/** What EKS makes by itself in a new cluster: the entries of nodes and of its own role, and the user name of any entry. */
function isMadeByEks(entry: Entry): boolean {
  const { kind, value } = entry;
  if (partsOf(entry).type !== "access-entry") return false;
  if (shortName(memberOf(entry) ?? "").startsWith("AWSServiceRoleFor")) return true;
  if (kind === "eks-access-entry") return value !== "STANDARD";
  return /^(system:|arn:)/.test(String(kind === "eks-user-name" ? value : kind === "eks-group" && ownItem(entry)[0]));
}

export const eksModel: ServiceModel = {
  describe: (slot) => ({ object: describeObject(slot), what: describeItem(slot) }),
  requires(entry) {
    const kind = PARENTS[partsOf(entry).type];
    return kind && kind !== entry.kind ? [slotOf(eksEntry(kind, entry.place, entry.on))] : [];
  },
  isDefault: isMadeByEks,
  affected(entry) {
    const arn = isPodRole(entry) ? ownItem(entry)[0] : memberOf(entry);
    return { names: arn ? principalSpellings(arn) : [] };
  },
};
