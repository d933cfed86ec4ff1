import type { Entry } from "../../access/entry.ts";
import type { Kind } from "../../access/kinds.ts";
import { lowerCase } from "../../access/symbol.ts";
import { parseArn } from "../arn.ts";
import { isSamePrincipal } from "../iam/model.ts";

/** Whether the settings list the caller as one of these kinds of administrator. A session counts as its role. */
export function isListedAs(kinds: readonly Kind[], settings: readonly Entry[], caller: string): boolean {
  return settings.some(({ kind, item: [admin = ""] }) => {
    if (!kinds.includes(kind)) return false;
    // An administrator that is listed by a session's ARN is that one session, and not the role.
    return (
      admin === caller || (parseArn(admin)?.service === "iam" && isSamePrincipal(lowerCase(admin), lowerCase(caller)))
    );
  });
}
