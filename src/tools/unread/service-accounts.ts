/**
 * On EKS and GKE, an annotation on a ServiceAccount says which role its pods ask for, and the role's trust policy or
 * binding says whether they get it. Where one change brings both, the plan of that grant shows the whole effect.
 */
import { type Entry, keyOf } from "../../core/entry.ts";
import { mayEqual } from "../../core/symbol.ts";
import { escapeRegExp } from "../../core/text.ts";
import { principalOfArn } from "../../policy/arn.ts";
import { declaredEntries } from "../claims.ts";
import { annotationOf, groupKindOf, nameOf } from "../kubernetes/metadata.ts";
import { objectAt, textAt, withValue } from "../kubernetes/tree.ts";
import type { ParsedProject } from "../project.ts";
import { accessPartOf } from "./access-part.ts";
import type { Edit } from "./feeds.ts";

/** By annotation, whether an entry lets the ServiceAccount act as the role. `namespace` and `name` are patterns. */
const ADMITS: Record<string, (entry: Entry, role: string, namespace: string, name: string) => boolean> = {
  "eks.amazonaws.com/role-arn"({ kind, place, on, value }, arn, namespace, name) {
    const role = principalOfArn(arn);
    if (kind !== "trust" || role?.on !== on || !mayEqual(place, role.account)) return false;
    // A role can trust only its own account's OIDC providers, which tells the account where nothing else does.
    const text = JSON.stringify(value);
    return (
      text.includes(`:iam::${role.account}:oidc-provider/`) &&
      new RegExp(`"system:serviceaccount:${namespace}:${name}"`).test(text)
    );
  },
  "iam.gke.io/gcp-service-account": ({ kind, on, item }, email, namespace, name) =>
    kind === "google-binding" &&
    on === `service_account/${email}` &&
    item.includes("roles/iam.workloadIdentityUser") &&
    item.some((member) => new RegExp(`\\.svc\\.id\\.goog\\[${namespace}/${name}\\]$`).test(member)),
};

/** The role that an edit gives a ServiceAccount which had none, if a grant that is new in head admits it there by name. */
export function newlyGrantedRole(
  { base, head }: Edit,
  projects: Record<"base" | "head", readonly ParsedProject[]>,
): string | undefined {
  const value = head?.value;
  if (base?.part || value === undefined || groupKindOf(value) !== "/ServiceAccount") return undefined;
  const [key, admits] = Object.entries(ADMITS).find(([key]) => annotationOf(value, key)) ?? [];
  if (!key || !admits || accessPartOf(withValue(objectAt(value), ["metadata", "annotations", key], null)))
    return undefined;
  const role = annotationOf(value, key) ?? "";
  // A kustomization or a deployer gives it the namespace that it leaves out.
  const written = textAt(value, "metadata", "namespace");
  const [namespace, name] = [written ? escapeRegExp(written) : "[a-z\\d-]+", escapeRegExp(nameOf(value))];
  const earlier = new Set(declaredEntries(projects.base).map(keyOf));
  const isGranted = declaredEntries(projects.head).some(
    (entry) => admits(entry, role, namespace, name) && !earlier.has(keyOf(entry)),
  );
  return isGranted ? role : undefined;
}
