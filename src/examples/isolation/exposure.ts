import type { Entry } from "../../core/entry.ts";
import { GOOGLE, splitPlace } from "../../core/places.ts";
import { code } from "../../core/text.ts";
import { parseArn } from "../../policy/arn.ts";
import { parsePolicy } from "../../policy/document.ts";
import { objectOfArn } from "../../services/aws/iam/model.ts";
import { IAM_ALLOWED_PRINCIPALS } from "../../services/aws/lakeformation/model.ts";
import { describe } from "../../services/entries.ts";
import { bindingParts, EDITORS, OWNERS, PUBLIC_MEMBERS, VIEWERS } from "../../services/google/model.ts";
import type { Sandbox } from "../sandbox.ts";
import type { Owned } from "./ownership.ts";

const ANYONE = "*";

const isInAccount = (id: string, account: string) => (parseArn(id)?.account ?? id.split(":")[0]) === account;

/** Conditions are not weighed: a principal that is not plainly the sandbox's own counts as outside. */
function trustedOutsiders({ place, value }: Entry, { objects }: Owned): string[] {
  const isInside = (type: string, id: string) => {
    if (type === "Service") return id !== ANYONE;
    if (!isInAccount(id, place)) return false;
    return type === "AWS" || objects.some(({ on }) => on === objectOfArn(id)?.on);
  };
  return parsePolicy(value)
    .statements.filter(({ effect }) => effect !== "Deny")
    .flatMap(({ principals = {}, notPrincipals }) =>
      notPrincipals
        ? [ANYONE]
        : Object.entries(principals).flatMap(([type, ids]) => ids.filter((id) => !isInside(type, id))),
    );
}

function isInProject(member: string, project: string): boolean {
  const teams = [OWNERS, EDITORS, VIEWERS].flatMap((team) => [team, team + project]);
  return (
    teams.includes(member) ||
    (member.startsWith("serviceAccount:") && member.endsWith(`@${project}.iam.gserviceaccount.com`))
  );
}

function outsidersOf(entry: Entry, { google }: Sandbox, owned: Owned): string[] {
  const [first = ""] = entry.item;
  switch (entry.kind) {
    case "trust":
      return trustedOutsiders(entry, owned);
    case "lake-grant":
      return first === IAM_ALLOWED_PRINCIPALS || isInAccount(first, splitPlace(entry).account) ? [] : [first];
    case "bucket-binding":
    case "default-object-acl": {
      const member = entry.kind === "bucket-binding" ? bindingParts(entry).member : first;
      return isInProject(member, google?.project ?? "") ? [] : [member];
    }
    default:
      return [];
  }
}

/** How an entry lets in anyone from outside the sandbox, unless the operator allows that. Each completes "RESOURCE …". */
export function exposuresOf(entry: Entry, sandbox: Sandbox, owned: Owned): string[] {
  if ((entry.place === GOOGLE ? sandbox.google : sandbox.aws)?.sandbox.allowPublic) return [];
  const { object } = describe(entry);
  return outsidersOf(entry, sandbox, owned).map((who) =>
    who === ANYONE || PUBLIC_MEMBERS.includes(who)
      ? `makes ${object} public (${code(who)})`
      : `opens ${object} to ${code(who)}, which is outside the sandbox`,
  );
}
