import { groupBy, unique } from "../../access/collections.ts";
import type { Unchecked } from "../../access/finding.ts";
import { hasSymbol } from "../../access/symbol.ts";
import { code, listOf } from "../../access/text.ts";
import { splitPlace } from "../../clouds/places.ts";
import { isStandIn } from "../../manifests/resource.ts";
import { positionOf } from "../findings.ts";
import { nameOf } from "../outcome/wording.ts";
import { type Agent, causeOf } from "../rehearsal/agent.ts";
import { reachOf } from "../rehearsal/neighbours.ts";
import type { AccountDoubt } from "./accounts.ts";
import { scopesOf } from "./needs.ts";
import type { Survey } from "./survey.ts";

type Why = Pick<Unchecked, "cause" | "reason">;

/** The changed resources of a live plan whose own account or region was not read: one item for each project and cause. */
export function inUnreadAccounts(touched: readonly Agent[], survey: Survey, doubt: AccountDoubt): Unchecked[] {
  const unread = touched.flatMap((agent) => {
    const why = isStandIn(agent.party.resource) ? undefined : whyUnread(agent, survey, doubt);
    return why ? [{ agent, ...why }] : [];
  });
  return [...groupBy(unread, ({ agent, reason }) => `${agent.party.project.id} ${reason}`).values()].map((same) => {
    const [{ agent, cause, reason }] = same;
    const first = causeOf(agent);
    const names = listOf(unique(same.map((each) => nameOf(each.agent))), 3);
    return {
      ...positionOf(first),
      side: first.side,
      project: first.project,
      cause,
      reason: `${names} could not be checked against the cloud: ${reason}`,
      hidesNothing: true,
    };
  });
}

function whyUnread(agent: Agent, survey: Survey, doubt: AccountDoubt): Why | undefined {
  const places = reachOf(agent).map(splitPlace);
  const isAccountOpen = places.some(({ account }) => hasSymbol(account));
  const doubted = isAccountOpen || agent.party.project.mode !== "review" ? doubt(agent) : undefined;
  if (doubted) return { cause: "unknown", reason: doubted };
  if (isAccountOpen)
    return { cause: "unknown", reason: `the account is not known. Name it with ${code("account")} in the config.` };
  const unbound = scopesOf(agent)
    .map((scope) => survey.whyUnread(scope))
    .find((unread) => unread?.cause === "unbound");
  if (unbound) {
    const advice = `Bind it with ${code("--account")} or in the operator config, or plan offline.`;
    return { cause: "unreadable", reason: `${unbound.reason}. ${advice}` };
  }
  if (!places.some(({ region }) => hasSymbol(region))) return undefined;
  const advice = `Name it with ${code("region")} in the config or ${code("--region")}.`;
  return { cause: "unknown", reason: `the region is not known. ${advice}` };
}
