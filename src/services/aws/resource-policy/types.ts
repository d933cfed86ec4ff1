/** The shapes that Terraform types take around a resource policy. Their upjet kinds are derived from them. */

import type { Claim } from "../../../core/claim.ts";
import type { Scope } from "../../../core/entry.ts";
import type { Fields } from "../../../core/fields.ts";
import type { JsonObject } from "../../../core/json.ts";
import type { Kind } from "../../../core/kind.ts";
import { isAwsAccount, regionalPlace } from "../../../core/places.ts";
import { parseArn } from "../../../policy/arn.ts";
import { type FixedSettings, withFixedSettings } from "../../dialects/fixed-settings.ts";
import { entryIn, exclusive, replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { resourcePolicyClaim } from "../policy-rewrites.ts";
import { documentOf, splitStatements } from "./statements.ts";

/** Where a service keeps its policies. */
export interface PolicyLocation {
  /** The service must also add it to the interface `Kinds`. */
  readonly kind: Kind;
  readonly objectType: string;
  /** Whether a name is unique in an account, or in one region of it. */
  readonly place: "account" | "region";
  /** The API adds and removes single statements, so each is an entry, with its id as the item. */
  readonly byStatement?: true;
}

interface Named {
  /** The fields that say which resource it is. An edit of one replaces the Terraform resource. */
  readonly namedBy: readonly string[];
  name(fields: Fields): string;
}

interface PolicyField extends Named {
  /** The field that holds the document. */
  readonly field: string;
  /** Set where AWS returns the document as it was sent, so that no spelling of it makes a perpetual diff. */
  readonly isStoredAsWritten?: true;
}

interface ParentFields extends Named, Partial<Pick<PolicyField, "field" | "isStoredAsWritten">> {
  /** What is destroyed with it, besides access: "its messages". */
  readonly contents: string;
  /** The other fields whose edit replaces it. */
  readonly fixed?: FixedSettings;
  /** The kinds of other services that are on it too. */
  readonly alsoHolds?: readonly Kind[];
  /** The value of `field` that deletes the policy. */
  readonly emptyValue?: string;
}

interface StatementFields extends Named {
  /** The field that holds the statement's id. */
  readonly id: string;
  /** The field that says who is allowed. Findings point at it. */
  readonly field: string;
  statement(fields: Fields): JsonObject;
}

export interface TypeBuilders {
  /** A type such as `aws_sqs_queue_policy`. Destroying it deletes the policy. */
  policyResource(policy: PolicyField): TerraformType;
  /**
   * A type such as `aws_sqs_queue`. Destroying it deletes the policy too, whoever wrote that. Its own policy field, if
   * it has one, is optional and computed: dropping it leaves the policy.
   */
  parentResource(parent: ParentFields): TerraformType;
  /** A type such as `aws_lambda_permission`, which adds one statement. */
  statementResource(statement: StatementFields): TerraformType;
  /** All that is of the service's kind on the named resource. */
  scopeOf(fields: Fields, named: Named): Scope & { readonly on: string };
}

export function typeBuilders({ kind, objectType, place, byStatement }: PolicyLocation): TypeBuilders {
  function scopeOf(fields: Fields, { name, namedBy: [first] }: Named) {
    const { account, region } = fields.destination;
    // An ARN can name a resource of another account, which is not the one of that name here.
    const owner = parseArn((first && fields.text(first)) ?? "")?.account ?? "";
    const home = isAwsAccount(owner) && isAwsAccount(account) ? owner : account;
    const where = place === "account" ? home : regionalPlace(home, region);
    return { kind, place: where, on: `${objectType}/${name(fields)}`, item: [] };
  }

  function claim(policy: PolicyField, fields: Fields): Claim {
    const { field } = policy;
    const [scope, document] = [scopeOf(fields, policy), fields.document(field)];
    if (byStatement) return exclusive(field, scope, splitStatements(scope, document));
    const entry = entryIn(scope, [], document);
    return policy.isStoredAsWritten ? { field, wants: [entry] } : resourcePolicyClaim(field, entry);
  }

  function parentResource(parent: ParentFields): TerraformType {
    const { field, namedBy, contents, fixed = {}, alsoHolds = [], emptyValue } = parent;
    const own = field ? [field] : [];
    const type: TerraformType = {
      accessFields: [...namedBy, ...own],
      // No entry stands for the resource itself, so no operation shows that it is missing.
      plannedFields: own,
      edits: replacedBy(...namedBy),
      claims(fields) {
        if (!field || !fields.raw(field)) return [];
        const isEmptied = fields.raw(field) === emptyValue;
        const made = isEmptied ? exclusive(field, scopeOf(fields, parent), []) : claim({ ...parent, field }, fields);
        return [{ ...made, staysWhenOmitted: true }];
      },
      parent(fields) {
        const scope = scopeOf(fields, parent);
        const scopes = [kind, ...alsoHolds].map((each) => ({ ...scope, kind: each }));
        return { scopes, contents };
      },
    };
    return withFixedSettings(type, fixed);
  }

  return {
    scopeOf,
    parentResource,
    policyResource: (policy) => ({ edits: replacedBy(...policy.namedBy), claims: (fields) => [claim(policy, fields)] }),
    statementResource: (spec) => ({
      edits: replacedBy(...spec.namedBy, spec.id),
      claims(fields) {
        // Where the provider makes the id up, upjet knows it only as the external name. A grant's is `KEY:ID`.
        const id = fields.text(spec.id) || fields.text("id")?.replace(/^[\w:/-]*:/, "") || fields.required(spec.id);
        const entry = entryIn(scopeOf(fields, spec), [id], documentOf(spec.statement(fields)));
        return [{ field: spec.field, wants: [entry] }];
      },
    }),
  };
}
