import type { Declared } from "../../core/declared.ts";
import { splitPlace } from "../../core/places.ts";
import type { RuleContext, Violation } from "../../core/rule.ts";
import { hasSymbol } from "../../core/symbol.ts";
import { parseArn } from "../../policy/arn.ts";

/**
 * A violation for access that an entry newly gives to `account`. It is a note for an account of the team's: one that the
 * config names, that an actor is in, or that the manifests have roles in.
 */
export function otherAccount(
  context: RuleContext,
  { entry, cause }: Declared,
  account: string,
  { subject, title, advice }: { readonly subject: string; readonly title: string; readonly advice: string },
): Violation<"cross-account">[] {
  const home = splitPlace(entry).account;
  if (hasSymbol(home) || account === home) return [];
  const isOwn =
    context.ownAccounts.includes(account) ||
    context.actors.some(({ id }) => parseArn(id)?.account === account) ||
    context.after.within({ kind: "role", place: account, item: [] }).some((role) => context.declarer(role));
  const detail = isOwn
    ? "That account is taken to be yours. Its administrators decide who uses this."
    : `That account's administrators decide who uses this. Check the id. ${advice}`;
  return [
    {
      rule: "cross-account",
      subject,
      cause,
      severity: isOwn ? "note" : undefined,
      title,
      detail,
      yieldsTo: "escalation",
    },
  ];
}
