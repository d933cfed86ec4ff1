import { unique } from "../../../../core/collections.ts";
import { isOlder } from "../../../../core/fields.ts";
import { asList, isList } from "../../../../core/json.ts";
import type { Resource } from "../../../../core/resource.ts";
import type { Remedy, RuleContext, Write } from "../../../../core/rule.ts";
import { code } from "../../../../core/text.ts";
import type { GoogleActor } from "../../../aws/iam/actors.ts";
import { binding, bindingParts, bucketSetting, EDITORS } from "../../model.ts";
import { entityOfMember, LEGACY_ROLES, predefinedGrants } from "../acl.ts";
import { KEEPS_PROJECT_DEFAULTS_SINCE } from "../acl-list.ts";
import { writesAcl } from "./bucket-facts.ts";

interface Fix {
  readonly advice: string;
  readonly remedy?: Remedy;
}

const PLACEHOLDER = "PROJECT_NUMBER";

/** The same ACL as a list, with the OWNER entry that the actor lacks. */
export function aclFix(context: RuleContext, { slot, cause }: Write, actor: GoogleActor | undefined): Fix {
  const { fields, dialect } = cause.resource;
  const [listField, cannedField] =
    dialect === "terraform" ? ["role_entity", "predefined_acl"] : ["roleEntity", "predefinedAcl"];
  const canned = predefinedGrants(String(fields[cannedField]));
  if (cause.side === "base" || !writesAcl(cause) || !(canned || isList(fields[listField]))) {
    const whom = actor ? "the actor" : "whoever applies this";
    const first = cause.side === "base" ? " in a resource that stays, or let go of this one without destroying it" : "";
    return { advice: `Give ${whom} \`roles/storage.admin\` on the bucket${first}.` };
  }

  const written = asList(fields[listField]).map(String);
  const number = projectNumber(context, slot.on, written);
  const entity = (member: string) => entityOfMember(member, number ?? PLACEHOLDER);
  const asEditor = bindingParts(slot).member === EDITORS && number !== undefined;
  const missing = `OWNER:${entity(asEditor || !actor ? EDITORS : actor.member)}`;
  const grants = canned && [...canned, ...keptDefaults(context, slot.on, cause.resource)];
  const list = unique([...(grants?.map(([role, member]) => `${role}:${entity(member)}`) ?? written), missing]);
  const advice = `Write the ACL as ${code(`${listField}${dialect === "terraform" ? " =" : ":"} [${list.map((item) => `"${item}"`).join(", ")}]`)}.`;
  if (missing.endsWith(PLACEHOLDER)) return { advice };
  // Google adds the owners' entry back by itself, so the list can do without a number that is not known.
  const value = list.filter((item) => !item.endsWith(PLACEHOLDER));
  const remedy: Remedy = canned
    ? { edit: "set-field", field: listField, value, replaces: cannedField }
    : { edit: "add-item", field: listField, item: missing };
  return { advice, remedy };
}

/** The teams' entries that base declared. A current provider cannot take them out of a list, so the list must name them. */
function keptDefaults(context: RuleContext, on: string, { dialect, version }: Resource) {
  if (dialect === "terraform" && version !== undefined && isOlder(version, KEEPS_PROJECT_DEFAULTS_SINCE)) return [];
  return (predefinedGrants("projectPrivate") ?? []).filter(([role, member]) =>
    context.declarer(binding(on, LEGACY_ROLES[role], member)),
  );
}

function projectNumber(context: RuleContext, on: string, written: readonly string[]): string | undefined {
  const live = context.before.get(bucketSetting(on, "projectNumber"))?.value;
  if (typeof live === "string" && context.mayName(live)) return live;
  return written.flatMap((item) => /:project-(?:owners|editors|viewers)-(.+)$/s.exec(item)?.[1] ?? [])[0];
}
