/** Trust policies and resource policies that let in more than the account's own principals. */
import { groupBy, unique } from "../../../access/collections.ts";
import { type Entry, keyOf, sameValue } from "../../../access/entry.ts";
import type { Statement } from "../../../access/policy.ts";
import { hasSymbol } from "../../../access/symbol.ts";
import { capitalise, code, listOf } from "../../../access/text.ts";
import {
  accountsAdmitted,
  admitsAnySubject,
  isOpenToAnyone,
  isSharedIssuer,
  issuerOf,
} from "../../../clouds/iam/policy/audience.ts";
import { granted, type Permit } from "../../../clouds/iam/policy/permit.ts";
import { contains } from "../../../clouds/iam/policy/wildcard.ts";
import { describe } from "../../../clouds/models.ts";
import { splitPlace } from "../../../clouds/places.ts";
import { entrances } from "../../effects/entrants.ts";
import type { Answer, Hazard, Scene } from "../../scene.ts";
import { type Declared, declared } from "../declared.ts";
import { isDocument, isRefused, policyOf, usageOf } from "../documents.ts";
import { isRestricted, isTurnedAway } from "../public-block.ts";

const ANYONE = "*";

export function openPolicies(scene: Scene): Answer {
  const documents = declared(scene, (entry) => isDocument(entry) && usageOf(entry) !== "identity");
  const written = groupBy(scene.writes, ({ slot }) => keyOf(slot));
  const hazards = documents.flatMap(({ entry: wanted, cause }) => {
    // Of two writers either can win. A document that neither wrote is not this code's doing, and may not be shown.
    const candidates = [wanted, ...(written.get(keyOf(wanted)) ?? []).flatMap(({ after }) => after ?? [])];
    const entry = candidates.find((candidate) => sameValue(candidate, scene.after.get(wanted)));
    if (!entry || isRefused(entry) || isTurnedAway(scene, entry) || isRestricted(scene.after, entry)) return [];
    return (entry.kind === "trust" ? openTrust : openResource)(scene, { entry, cause });
  });
  return { hazards };
}

function statementsOf(entry: Entry | undefined): readonly Statement[] {
  return entry ? policyOf(entry).statements : [];
}

function openTrust(scene: Scene, { entry, cause }: Declared): Hazard[] {
  const ways = entrances(granted(statementsOf(entry)));
  const role = capitalise(describe(entry).object);
  const hazard = (who: string, title: string, detail: string): Hazard => ({
    rule: "open-trust",
    subject: `${keyOf(entry)} ${who}`,
    cause,
    title,
    detail,
  });
  const anyAccount = ways.some((way) => isOpenToAnyone(way, statementsOf(entry)));
  // Any subject of a private issuer is a choice, unless the policy used to name some.
  const formerly = entrances(granted(statementsOf(scene.before.get(entry))));
  const wasNarrow = (issuer: string) =>
    formerly.some((way) => issuerOf(way) === issuer) && !openIssuers(formerly).includes(issuer);
  return [
    ...(anyAccount ? [ANYONE] : []).map((who) =>
      hazard(
        who,
        `${role} can be assumed from any AWS account (\`*\`)`,
        "No condition ties the caller to an account or organisation. Name the principals, or add a condition on `aws:PrincipalOrgID` or `aws:PrincipalArn`.",
      ),
    ),
    ...openIssuers(ways)
      .filter((issuer) => isSharedIssuer(issuer) || wasNarrow(issuer))
      .map((issuer) =>
        hazard(
          issuer,
          `${role} can be assumed by any subject of ${code(issuer)}`,
          `Anyone who can get a token from that issuer can use the role. Require a ${code(`${issuer}:sub`)} that starts with the name of your own organisation, not with a wildcard.`,
        ),
      ),
  ];
}

function openIssuers(ways: readonly Permit[]): string[] {
  return unique(
    ways.flatMap((way) => {
      const issuer = issuerOf(way);
      return issuer && admitsAnySubject(way, issuer) ? [issuer] : [];
    }),
  );
}

/** What the policy gives to anyone, and to each other account. */
function outsiders(entry: Entry | undefined): Map<string, Permit[]> {
  const statements = statementsOf(entry);
  const own = entry ? splitPlace(entry).account : "";
  const pairs = granted(statements).flatMap((permit) => {
    if (isOpenToAnyone(permit, statements)) return [{ who: ANYONE, permit }];
    // Load balancers deliver logs from accounts of AWS's own.
    if (hasSymbol(own) || permit.resource.pattern.includes("/AWSLogs/")) return [];
    return accountsAdmitted(permit).flatMap((who) => (who === own ? [] : [{ who, permit }]));
  });
  return new Map([...groupBy(pairs, ({ who }) => who)].map(([who, group]) => [who, group.map(({ permit }) => permit)]));
}

function openResource(scene: Scene, { entry, cause }: Declared): Hazard[] {
  const before = outsiders(scene.before.get(entry));
  const object = capitalise(describe(entry).object);
  return [...outsiders(entry)].map(([who, permits]): Hazard => {
    const had = (permit: Permit) =>
      before
        .get(who)
        ?.some(
          ({ action, resource }) =>
            contains(action.pattern.toLowerCase(), permit.action.pattern.toLowerCase()) &&
            contains(resource.pattern, permit.resource.pattern),
        );
    const added = permits.filter((permit) => !had(permit));
    const actions = unique((added.length > 0 ? added : permits).map(({ action }) => action.pattern)).sort();
    const subject = `${keyOf(entry)} ${who} ${added.length > 0 ? actions : ""}`;
    const what = listOf(actions.map(code), 4);
    const isOwn = scene.ownAccounts.includes(who);
    return who === ANYONE
      ? {
          rule: "public-access",
          subject,
          cause,
          title: `${object} is public: anyone (\`*\`) is allowed ${what}`,
          detail:
            "No condition ties the caller to an account, organisation or network. Unless that is meant, name the principals or add a condition on `aws:PrincipalOrgID`.",
        }
      : {
          rule: "cross-account",
          subject,
          cause,
          severity: isOwn ? "note" : undefined,
          title: `${object} is open to account ${code(who)}, which is allowed ${what}`,
          detail: isOwn
            ? "The config names that account, so it is taken to be yours. Its administrators decide who uses this."
            : "That account's administrators decide who uses this. Check the id. If it is in your organisation, a condition on `aws:PrincipalOrgID` says so and keeps it so.",
        };
  });
}
