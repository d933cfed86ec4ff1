import { groupBy, unique } from "../../core/collections.ts";
import type { RuleContext } from "../../core/rule.ts";
import { hasSymbol } from "../../core/symbol.ts";
import { code, count, listOf } from "../../core/text.ts";
import { splitAction } from "../../policy/catalogue.ts";
import type { Shift } from "../../policy/difference.ts";
import type { Range } from "../../policy/permit.ts";
import { hasWildcard } from "../../policy/wildcard.ts";
import { named } from "../../services/naming.ts";
import { describeConditions } from "./entrants.ts";

/** Most dangerous first. */
const LEVELS = ["permissions management", "write", "tagging", "read", "list"];

interface Line {
  /** "s3 write", or empty where the actions span services. */
  readonly heading: string;
  readonly rank: number;
  readonly action: string;
  /** Its name may not be shown. */
  readonly hidden: boolean;
  readonly resource: string;
  readonly qualifier: string;
}

function describeRange(context: RuleContext, { pattern, except }: Range, everything: string, unnamed: string): string {
  const name = (text: string) => named(context, text, unnamed);
  if (except) return `${everything} but ${listOf(except.map(name), 4)}`;
  return pattern === "*" ? everything : name(pattern);
}

function lineOf(context: RuleContext, shift: Shift, self: string): Line {
  const { known, source, wholeService } = shift;
  const rest = {
    resource: describeRange(context, shift.resource, self, "a resource that the manifests do not name"),
    qualifier: describeConditions(context, shift.conditions) + (shift.partly && !wholeService ? " (in part)" : ""),
    hidden: false,
  };
  if (wholeService) return { ...rest, heading: splitAction(source)[0].toLowerCase(), rank: -1, action: "every action" };
  if (!known) {
    const action = describeRange(context, shift.action, "every action", "an action that the manifests do not name");
    const isUnlisted = !hasSymbol(source) && !hasWildcard(splitAction(source)[0]);
    return { ...rest, heading: isUnlisted ? "unknown action" : "", rank: source === "*" ? -2 : LEVELS.length, action };
  }
  const heading = `${known.service} ${known.level}`;
  return {
    ...rest,
    heading,
    rank: LEVELS.indexOf(known.level),
    action: code(known.name),
    hidden: !context.mayName(source),
  };
}

/**
 * One phrase for each service, access level and set of resources: "s3 write: `PutObject` on `arn:aws:s3:::logs/*`".
 * `self` is what the resource `*` means, which in a key or trust policy is that key or role.
 */
export function summarise(context: RuleContext, shifts: readonly Shift[], self = "`*`"): string[] {
  const lines = shifts.map((shift) => lineOf(context, shift, self));
  const byAction = groupBy(lines, ({ heading, action, qualifier }) => [heading, action, qualifier].join("\n"));
  const actions = [...byAction.values()].map((group) => {
    const resources = unique(group.map(({ resource }) => resource)).sort(
      (a, b) => a.length - b.length || (a < b ? -1 : 1),
    );
    return { ...group[0], resources: resources.includes(self) ? [self] : resources };
  });
  return [
    ...groupBy(actions, ({ heading, resources, qualifier }) =>
      JSON.stringify([heading, resources, qualifier]),
    ).values(),
  ]
    .sort(([a], [b]) => a.rank - b.rank || a.heading.localeCompare(b.heading, "en"))
    .map((group) => {
      const [{ heading, resources, qualifier }] = group;
      const names = group.some(({ hidden }) => hidden)
        ? count(group.length, "action")
        : listOf(group.map(({ action }) => action).sort());
      return `${heading ? `${heading}: ` : ""}${names} on ${listOf(resources, 3)}${qualifier}`;
    });
}
