import { declared, lastWrites } from "../../../core/declared.ts";
import { keyOf, mayCoincide } from "../../../core/entry.ts";
import { GOOGLE } from "../../../core/places.ts";
import { defineRule, type RuleContext, type Violation } from "../../../core/rule.ts";
import { capitalise, code } from "../../../core/text.ts";
import { applies, googleActors, jobOf } from "../../aws/iam/actors.ts";
import { lockoutSeverity } from "../../lockouts.ts";
import { inheritedBy, OWNER, SECURITY_ADMIN } from "../iam/roles.ts";
import { bindingKind, bindingParts } from "../model.ts";
import { bindingsOfRole, holderScopes, permissionEntry, permissionOf, projectOfRole, roleName } from "./model.ts";

const IDS = ["missing-object", "still-declared", "undeclared-stripped"] as const;
type Id = (typeof IDS)[number];

const rolesAfter = ({ after }: RuleContext) => after.within({ kind: "custom-role", place: GOOGLE, item: [] });

/** Every predefined role but the basic ones has a dot in its name. */
const SHORT_NAME = /^(?:roles\/)?(?!(?:owner|editor|viewer|browser|admin|writer|reader|OWNER|WRITER|READER)$)(\w+)$/;

function shortNames(context: RuleContext): Violation<Id>[] {
  return declared(context, ({ kind, on }) => kind === bindingKind(on)).flatMap(({ entry, cause }): Violation<Id>[] => {
    const { role } = bindingParts(entry);
    const id = SHORT_NAME.exec(role)?.[1];
    const meant = id && rolesAfter(context).find(({ on }) => on.endsWith(`/roles/${id}`));
    if (!meant) return [];
    return [
      {
        rule: "missing-object",
        subject: keyOf(entry),
        cause,
        refused: [entry],
        title: `There is no role ${code(role)}, so ${context.phrase([entry])} cannot be granted`,
        detail: `A custom role is bound by its full name, and Google refuses any other. Use the ${code("name")} of ${context.phrase([meant])}.`,
      },
    ];
  });
}

/** Google leaves the bindings of a deleted role in place, so no plan shows that they stop working. */
function bindingsOfDeleted(context: RuleContext): Violation<Id>[] {
  return lastWrites(context.writes)
    .filter(({ slot, after }) => slot.kind === "custom-role" && !after)
    .filter(({ slot }) => !rolesAfter(context).some((role) => mayCoincide(role, slot)))
    .flatMap(({ slot, cause }) =>
      bindingsOfRole(context.after, roleName(slot)).map((binding): Violation<Id> => {
        const isDeclared = context.declarer(binding)?.side === "head";
        return {
          rule: isDeclared ? "still-declared" : "undeclared-stripped",
          subject: keyOf(binding),
          cause,
          title: capitalise(`${context.phrase([binding])} grants nothing once ${context.phrase([slot])} is deleted`),
          detail: `The binding stays in its policy and has no effect. Keep the role, or ${isDeclared ? "remove the binding as well" : "first remove the binding, which head does not declare"}.`,
        };
      }),
    );
}

export const customRoleBindingsRule = defineRule({
  ids: IDS,
  // The holders of an edited role are also who gains and loses by the edit.
  needs: ({ writes, before }) =>
    writes
      .filter(({ slot }) => slot.kind === "role-permission" && before.beside(slot).length > 0)
      .flatMap(({ slot }) => holderScopes(roleName(slot))),
  check: (context) => ({ violations: [...shortNames(context), ...bindingsOfDeleted(context)] }),
});

const MANAGES_ACCESS = /\.[gs]etIamPolicy$|^iam\.roles\.update$|^storage\.buckets\.update$/;

/** A predefined role of the actor's may have the permission too, which cannot be told. */
function checkActorKeepsPermissions(context: RuleContext): Violation<"google-iam-lockout">[] {
  const lost = lastWrites(context.writes).filter(
    ({ slot, after }) => slot.kind === "role-permission" && !after && MANAGES_ACCESS.test(permissionOf(slot)),
  );
  return googleActors(context).flatMap((actor) =>
    lost.flatMap(({ slot, cause }): Violation<"google-iam-lockout">[] => {
      const [role, permission] = [roleName(slot), permissionOf(slot)];
      const inherited = inheritedBy(context, actor, projectOfRole(role) ?? cause.resource.destination.googleProject);
      const keeps = (name: string) =>
        inherited.holds(context.after, name) ||
        bindingsOfRole(context.after, name).some((binding) => bindingParts(binding).member === actor.member);
      if (!applies(actor, cause) || !keeps(role)) return [];
      const others = rolesAfter(context)
        .map(roleName)
        .filter((name) => context.after.get(permissionEntry(name, permission)));
      if ([OWNER, SECURITY_ADMIN, ...others].some((name) => inherited.holds(context.after, name))) return [];
      return [
        {
          rule: "google-iam-lockout",
          subject: `${keyOf(slot)} ${actor.member}`,
          cause,
          severity: lockoutSeverity(cause, false),
          title: `${capitalise(actor.name)}, ${jobOf(actor)}, loses ${context.phrase([slot])}`,
          detail:
            "Unless another of its roles has that permission, it can no longer manage that access. Keep the permission, or first give it to the actor in another role.",
        },
      ];
    }),
  );
}

export const customRoleLockoutRule = defineRule({
  ids: ["google-iam-lockout"],
  aboutActors: true,
  needs: (context) =>
    googleActors(context).length === 0
      ? []
      : context.writes
          .filter(({ slot, after }) => slot.kind === "role-permission" && !after)
          .flatMap(({ slot }) => holderScopes(roleName(slot))),
  check: (context) => ({ violations: checkActorKeepsPermissions(context) }),
});
