import type { Entry } from "../../../core/entry.ts";
import type { Kind } from "../../../core/kind.ts";
import { lowerCase } from "../../../core/symbol.ts";
import { parseArn } from "../../../policy/arn.ts";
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
