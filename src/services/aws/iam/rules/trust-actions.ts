import { groupBy, unique } from "../../../../core/collections.ts";
import type { Entry } from "../../../../core/entry.ts";
import { hasSymbol } from "../../../../core/symbol.ts";
import { capitalise, code } from "../../../../core/text.ts";
import { allowedPermissions } from "../../../../policy/permission.ts";
import { assumeRoleGrants, assumingAction } from "../../../../policy/trust.ts";
import type { StatementFault } from "../../../checks.ts";
import { policyOf } from "../../../documents.ts";
import { documentName } from "../../../naming.ts";

/** A token or a SAML assertion is exchanged by an action of its own, and `sts:AssumeRole` does not stand in for it. */
export function wrongAssumeActions(entry: Entry): StatementFault[] {
  const byPrincipal = groupBy(allowedPermissions(policyOf(entry).statements), ({ principal }) => principal.pattern);
  return [...byPrincipal].flatMap(([principal, permits]): StatementFault[] => {
    const needed = assumingAction(principal);
    const actions = unique(permits.map(({ action }) => action.pattern));
    const given = actions.find((action) => /^sts:AssumeRole/i.test(action));
    const mayAssume = assumeRoleGrants(permits).length > 0 || hasSymbol(actions) || policyOf(entry).opaque.length > 0;
    if (needed === "sts:AssumeRole" || !given || mayAssume) return [];
    return [
      {
        // The key is part of the finding's id, so its wording must not change.
        key: `${principal} entrance`,
        rule: "action-resource-mismatch",
        title: `${capitalise(documentName(entry))} allows ${code(given)} to ${code(principal)}, which cannot use it`,
        detail: `That provider's users assume a role with ${code(needed)}, so this lets none of them in. Allow that action.`,
      },
    ];
  });
}
