/** A cluster in the access graph: principal ─▶ administrator of the cluster ─▶ service account ─▶ the role of its pods. */
import { groupBy, memoize } from "../../../core/collections.ts";
import type { Entry, Slot } from "../../../core/entry.ts";
import { splitPlace } from "../../../core/places.ts";
import { code } from "../../../core/text.ts";
import {
  administratorOf,
  type Edge,
  type GraphView,
  type Names,
  NO_EDGES,
  type Principal,
  principalKey,
  type ServiceGraph,
} from "../../graph.ts";
import { accountAdministrator, principalNamed } from "../iam/graph/principals.ts";
import {
  clusterName,
  isPodRole,
  makesAdministrator,
  memberOf,
  ownItem,
  partsOf,
  serviceAccountOf,
  subjectOf,
} from "./model.ts";

function nameOfCluster(names: Names, slot: Slot): string {
  return names.mayName(partsOf(slot).cluster) ? clusterName(slot) : "an EKS cluster";
}

function clusterAdministrator(slot: Slot): Principal {
  const superior = accountAdministrator(splitPlace(slot).account);
  return administratorOf(slot.place, `EKS ${partsOf(slot).cluster}`, (names) => nameOfCluster(names, slot), superior);
}

function serviceAccount(slot: Slot): Principal {
  const account = serviceAccountOf(slot);
  return {
    type: "kubernetes-service-account",
    place: slot.place,
    name: slot.kind === "eks-addon-role" ? `${slot.on}/${account}` : slot.on,
    spellings: [account, subjectOf(slot)],
    describe: (names) =>
      account.split("/").every(names.mayName)
        ? `Kubernetes service account ${code(account)}`
        : "a Kubernetes service account that the manifests do not name",
  };
}

function edgesOf(entry: Entry, view: GraphView): Edge[] {
  const named = (arn = "") => principalNamed(arn, splitPlace(entry).account, view);
  const slots = [entry];
  if (isPodRole(entry)) {
    const [pods, role] = [serviceAccount(entry), named(ownItem(entry)[0])];
    return [
      {
        from: pods,
        to: role,
        label: "pod identity",
        describe: (names) => `is given ${role.describe(names)} by a pod identity association`,
        isCertain: entry.value === true,
        slots,
      },
      {
        from: clusterAdministrator(entry),
        to: pods,
        label: "runs a pod",
        describe: (names) => `can run a pod as ${pods.describe(names)}`,
        isCertain: true,
        slots,
      },
    ];
  }
  const answer = makesAdministrator(entry);
  if (answer === "no") return [];
  return [
    {
      from: named(memberOf(entry)),
      to: clusterAdministrator(entry),
      label: "is mapped to",
      describe: (names) => `is given every right in ${nameOfCluster(names, entry)}`,
      isCertain: answer === "yes",
      slots,
    },
  ];
}

const edgesBySource = memoize((view: GraphView) =>
  groupBy(
    (["eks-access-policy", "aws-auth-mapping", "eks-pod-role", "eks-addon-role"] as const)
      .flatMap((kind) => view.entriesOf(kind))
      .flatMap((entry) => edgesOf(entry, view)),
    ({ from }) => principalKey(from),
  ),
);

export const eksGraph: ServiceGraph = {
  ...NO_EDGES,
  openings: ({ after }, change) =>
    (after ? edgesOf(after, change.after) : []).slice(0, 1).map(({ from }) => ({ from })),
  edgesFrom: (from, view) => edgesBySource(view).get(principalKey(from)) ?? [],
  principals: (view) => [...edgesBySource(view).values()].map(([{ from }]) => from),
};
