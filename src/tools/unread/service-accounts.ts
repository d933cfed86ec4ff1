/**
 * On EKS and GKE, an annotation on a ServiceAccount says which role its pods ask for, and the role's trust policy or
 * binding says whether they get it. Where one change brings both, the plan of that grant shows the whole effect.
 */
import type { Entry } from "../../core/entry.ts";
import type { Operation } from "../../core/operation.ts";
import { mayEqual } from "../../core/symbol.ts";
import { escapeRegExp } from "../../core/text.ts";
import { principalOfArn } from "../../policy/arn.ts";
import { parsePolicy } from "../../policy/document.ts";
import { declaredEntries } from "../claims.ts";
import { annotationOf, groupKindOf, nameOf } from "../kubernetes/metadata.ts";
import { objectAt, textAt, withValue } from "../kubernetes/tree.ts";
import type { ParsedProject } from "../project.ts";
import { accessPartOf } from "./access-part.ts";
import type { Edit } from "./feeds.ts";

interface Grant {
  /** Whether the entry says which pods may act as the role. */
  isFor(entry: Entry, role: string): boolean;
  /** `namespace` and `name` are patterns. */
  admits(entry: Entry, namespace: string, name: string): boolean;
}

/** By annotation. */
const GRANTS: Record<string, Grant> = {
  "eks.amazonaws.com/role-arn": {
    isFor({ kind, place, on, value }, arn) {
      const role = principalOfArn(arn);
      if (kind !== "trust" || role?.on !== on || !mayEqual(place, role.account)) return false;
      // A role can trust only its own account's OIDC providers, which tells the account where nothing else does.
      return JSON.stringify(value).includes(`:iam::${role.account}:oidc-provider/`);
    },
    admits({ value }, namespace, name) {
      const subject = new RegExp(`^system:serviceaccount:${namespace}:${name}$`);
      const tests = parsePolicy(value).statements.flatMap(({ effect, conditions }) =>
        conditions
          .filter(({ values }) => values.some((each) => subject.test(each)))
          .map(({ operator }) => effect === "Allow" && !operator.includes("Not")),
      );
      return tests.length > 0 && tests.every(Boolean);
    },
  },
  "iam.gke.io/gcp-service-account": {
    isFor: ({ kind, on, item }, email) =>
      kind === "google-binding" && on === `service_account/${email}` && item.includes("roles/iam.workloadIdentityUser"),
    admits: ({ item }, namespace, name) =>
      item.some((member) => new RegExp(`\\.svc\\.id\\.goog\\[${namespace}/${name}\\]$`).test(member)),
  },
};

/** The role that an edit gives a ServiceAccount which had none, if the plan adds its first grant to pods and that names it. */
export function newlyGrantedRole(
  { base, head }: Edit,
  earlier: readonly ParsedProject[],
  operations: readonly Operation[],
): string | undefined {
  const value = head?.value;
  if (base?.part || value === undefined || groupKindOf(value) !== "/ServiceAccount") return undefined;
  const [key, grant] = Object.entries(GRANTS).find(([key]) => annotationOf(value, key)) ?? [];
  if (!key || !grant || accessPartOf(withValue(objectAt(value), ["metadata", "annotations", key], null)))
    return undefined;
  const role = annotationOf(value, key) ?? "";
  // A kustomization or a deployer gives it the namespace that it leaves out.
  const written = textAt(value, "metadata", "namespace");
  const [namespace, name] = [written ? escapeRegExp(written) : "[a-z\\d-]+", escapeRegExp(nameOf(value))];
  const isGranted = operations.some(
    ({ action, entry, before }) =>
      action === "put" && before === undefined && grant.isFor(entry, role) && grant.admits(entry, namespace, name),
  );
  // Its cluster and namespace are not known for sure, so an earlier grant may be the one that lets it in.
  return isGranted && !declaredEntries(earlier).some((entry) => grant.isFor(entry, role)) ? role : undefined;
}
