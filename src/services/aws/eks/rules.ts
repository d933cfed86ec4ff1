/** Reports a change that puts the nodes, or whoever applies it, out of a cluster. */
import { unique, uniqueBy } from "../../../core/collections.ts";
import { type Entry, keyOf, objectKey, type Slot } from "../../../core/entry.ts";
import { entryKind } from "../../../core/kind.ts";
import { defineRule, type RuleContext, type RuleResult, type Write } from "../../../core/rule.ts";
import { combined } from "../../../core/rule-results.ts";
import type { State } from "../../../core/state.ts";
import { mayEqual } from "../../../core/symbol.ts";
import { capitalise, code } from "../../../core/text.ts";
import { shortName } from "../../../policy/arn.ts";
import { all, any, type Tristate, toTristate } from "../../../policy/tristate.ts";
import { named } from "../../naming.ts";
import { applies, awsActors, jobOf } from "../iam/actors.ts";
import { clusterName, isSameMember, makesAdministrator, memberOf, partsOf } from "./model.ts";

const isEks = ({ kind }: Slot) => entryKind(kind).service === "eks";
const isAwsAuth = (slot: Slot) => partsOf(slot).type === "aws-auth";

/** Which cluster an `aws-auth` is in is not known, so it may be any that has access entries. */
const mayShareCluster = (a: Slot, b: Slot) =>
  isAwsAuth(a) !== isAwsAuth(b) || (a.place === b.place && partsOf(a).cluster === partsOf(b).cluster);

function checkActors(context: RuleContext): RuleResult<"cluster-lockout"> {
  const gives = ({ kind, item }: Slot) =>
    kind === "eks-access-policy" || kind === "eks-group" || (kind === "aws-auth-mapping" && item[2] !== "");
  const losses = context.writes.filter(({ slot, before }) => before && gives(slot));
  if (losses.length === 0) return {};
  const grants = [...context.after].filter(gives);
  const results = awsActors(context).flatMap((actor) =>
    losses.map(({ slot, before, cause }): RuleResult<"cluster-lockout"> => {
      const isActors = (one: Slot) => isSameMember(memberOf(one) ?? "", actor.arn);
      if (!before || !applies(actor, cause) || isActors(slot) === "no") return {};
      const wasAdministrator = makesAdministrator(before) === "yes";
      const keeps = any(
        grants
          .filter((entry) => mayShareCluster(entry, slot))
          .map((entry) => all([isActors(entry), wasAdministrator ? makesAdministrator(entry) : "yes"])),
      );
      if (keeps === "yes") return {};
      const subject = `${actor.id} ${slot.place} ${partsOf(slot).cluster}`;
      const loses = `${wasAdministrator ? "stops being administrator of" : "loses its access to"} ${clusterName(slot)}`;
      if (keeps === "maybe" || isActors(slot) === "maybe") {
        const reason = `Whether ${actor.name} ${loses} depends on an unknown value. Check it by hand.`;
        return { undecided: [{ subject, cause, reason }] };
      }
      const title = `${capitalise(actor.name)}, ${jobOf(actor)}, ${loses}`;
      const detail = `It can then no longer apply what it manages inside the cluster${isAwsAuth(slot) ? `, ${code("aws-auth")} included, unless it created the cluster` : ""}. Keep its access, or give it an access entry with the same rights first.`;
      return { violations: [{ rule: "cluster-lockout", subject, cause, title, detail }] };
    }),
  );
  const { violations, undecided } = combined(results);
  return { violations: uniqueBy(violations, ({ subject }) => subject), undecided };
}

export const clusterLockoutRule = defineRule({
  ids: ["cluster-lockout"],
  aboutActors: true,
  needs: () => [],
  check: checkActors,
});

function mapsAsNode(state: State, list: Slot, role: string): Tristate {
  const mappings = state.within({ ...list, kind: "aws-auth-mapping" });
  return any(
    mappings.map(({ item: [, member = "", group = ""] }) =>
      all([isSameMember(member, role), toTristate(mayEqual(group, "system:nodes"))]),
    ),
  );
}

const NODE_IDS = ["still-declared", "undeclared-stripped"] as const;
type NodeResult = RuleResult<(typeof NODE_IDS)[number]>;

/** An `aws-auth` is taken to be that of the cluster whose nodes its project declares. */
function checkNodesOf(context: RuleContext, list: Entry, after: readonly Entry[], writes: Write[]): NodeResult[] {
  const owner = context.declarer(list);
  const nodes = after.filter(
    (entry) => entry.kind === "eks-node-role" && context.declarer(entry)?.project === owner?.project,
  );
  const isOnlyCluster = unique(nodes.map(objectKey)).length === 1;
  return uniqueBy(nodes, ({ item }) => item[0]).map((node): NodeResult => {
    const [role = "", type] = node.item;
    const isWritten = writes.some(({ slot }) => slot.on === list.on || keyOf(slot) === keyOf(node));
    // Where a cluster takes access entries, EKS makes one for each managed node role.
    const hasEntries = after.some(
      (entry) => entry.kind === "eks-access-entry" && partsOf(entry).cluster === partsOf(node).cluster,
    );
    const [was, is] = [mapsAsNode(context.before, list, role), mapsAsNode(context.after, list, role)];
    const wasLeftOut = was === "no" && context.before.get(list) && context.before.get(node);
    if (!owner || !isWritten || hasEntries || wasLeftOut || is === "yes") return {};
    const about = { subject: `${keyOf(list)} ${role}`, cause: owner };
    const name = `${named(context, shortName(role), "the role")} of a ${type}`;
    if (is === "maybe" || (!isOnlyCluster && was !== "yes")) {
      const reason = `Whether ${code("aws-auth")} keeps role ${name} is not known. Check that its cluster's list has it.`;
      return { undecided: [{ ...about, reason }] };
    }
    return {
      violations: [
        {
          ...about,
          rule: was === "yes" ? "still-declared" : "undeclared-stripped",
          // The cluster may take access entries all the same.
          severity: "warning",
          title: `Role ${name} is dropped from ${code("aws-auth")}, so its nodes lose ${clusterName(node)}`,
          detail: `${code("mapRoles")} is written whole, over the mapping that EKS added. Unless the role has an access entry, list it there with the groups ${code("system:bootstrappers")} and ${code("system:nodes")}.`,
        },
      ],
    };
  });
}

function checkNodes(context: RuleContext): NodeResult {
  const writes = context.writes.filter(({ slot }) => isEks(slot));
  if (writes.length === 0) return {};
  const after = [...context.after].filter(isEks);
  const lists = [...context.before, ...after].filter(
    ({ kind, item }) => kind === "aws-auth-list" && item[0] === "mapRoles",
  );
  const assumptions = writes.some(({ slot }) => isAwsAuth(slot))
    ? [`${code("aws-auth")} is not read. It is taken to hold what base declares, and the roles of the declared nodes.`]
    : [];
  return combined([
    { assumptions },
    ...uniqueBy(lists, keyOf).flatMap((list) => checkNodesOf(context, list, after, writes)),
  ]);
}

/** `aws-auth` goes with its cluster, which is known only by the nodes that its project declares. */
function checkRecreatedClusters(context: RuleContext): RuleResult<never> {
  const { created = [], before } = context;
  const clusters = created.filter(({ resource }) => resource.type === "aws_eks_cluster");
  const undecided = clusters.flatMap((cause) => {
    const { name } = cause.resource.fields;
    const isOurs = (entry: Entry) => context.declarer(entry)?.project === cause.project;
    const existed = before.ofKind("eks-node-role").some((node) => isOurs(node) && partsOf(node).cluster === name);
    if (!existed || !before.ofKind("aws-auth-list").some(isOurs)) return [];
    const reason = `${code(cause.resource.address)} is made again, without its ${code("aws-auth")}. Check that the same apply writes that again.`;
    return { subject: `${name} aws-auth`, cause, reason };
  });
  return { undecided };
}

export const recreatedClustersRule = defineRule({ ids: [], needs: () => [], check: checkRecreatedClusters });

export const nodesRule = defineRule({ ids: NODE_IDS, needs: () => [], check: checkNodes });
