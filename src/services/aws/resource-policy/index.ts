/**
 * Builds a whole service from the few facts that tell one sort of resource policy from another. It fits wherever access
 * is one document on one named resource. Latchkey reviews such policies and never writes them.
 *
 * Each policy is one entry on the object `OBJECT_TYPE/NAME`. No entry stands for the resource itself. A service with
 * more than that, such as S3 with its public access block, spreads the result and replaces the parts that differ.
 */

import { type Entry, splitObject } from "../../../core/entry.ts";
import type { Fields } from "../../../core/fields.ts";
import type { Json } from "../../../core/json.ts";
import { documentValue } from "../../../core/json.ts";
import { CASE_SENSITIVE, defineKinds, type Kind, type ResourcePolicyForm } from "../../../core/kind.ts";
import { code } from "../../../core/text.ts";
import { policyDocument } from "../../../policy/document.ts";
import { sizeLimit } from "../../checks.ts";
import { gather } from "../../connection/requests.ts";
import { placeOf, replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { RESOURCE_POLICY_DRIFT } from "../../drift.ts";
import { type Absent, BY_OBJECT_NAME, NO_WRITER, type Reader, type ServiceLive } from "../../live.ts";
import { REVIEW_ONLY } from "../../operations.ts";
import type { PermissionSubject } from "../../permissions.ts";
import type { Service } from "../../service.ts";
import type { ServiceTypes } from "../../service-types.ts";
import type { Calls } from "../calls.ts";
import { affectedByDocument } from "../iam/affected.ts";
import { type AwsApi, awsReader } from "../live.ts";
import { resourcePolicyClaim } from "../policy-rewrites.ts";
import { resourcePolicyGraph } from "./graph.ts";
import { type PolicyManagement, resourcePolicyLockoutRule } from "./lockout.ts";
import { resourcePolicyPermissions } from "./permissions.ts";

interface ResourcePolicy<Client, Name extends keyof Client & string> extends Pick<PermissionSubject, "actsOnObject"> {
  readonly id: string;
  /** The service must also add it to the interface `Kinds`. */
  readonly kind: Kind;
  readonly objectType: string;
  /** What messages call the resource: "SQS queue". */
  readonly noun: string;
  /** What messages call its policy: "the queue policy". `null` where the policy is a resource in its own right. */
  readonly policyName: string | null;
  /** Whether a name is unique in an account, or in one region of it. */
  readonly place: "account" | "region";
  readonly form: Omit<ResourcePolicyForm, "type">;
  /** In characters, without whitespace. */
  readonly maxSize: number;
  /** `none` says why the policy cannot shut out whoever manages it. */
  readonly lockout: Omit<PolicyManagement, "kind"> | Absent;
  readonly reader: PolicyApi<Client, Name> | ServiceLive["reader"];
  readonly export: Service["export"];
  types(define: TypeBuilders): ServiceTypes;
}

interface PolicyApi<Client, Name extends keyof Client & string> extends AwsApi<Client, Name> {
  /** The names of all the resources in the place. */
  list(calls: Calls<Client, Name>): Promise<string[]>;
  /** The text of the policy. Undefined if the resource has none or does not exist. `name` comes from a manifest. */
  policy(calls: Calls<Client, Name>, name: string): Promise<string | undefined>;
}

interface PolicyField {
  /** The field that holds the document. */
  readonly field: string;
  /** The fields that say which resource it is. An edit of one replaces the Terraform resource. */
  readonly namedBy: readonly string[];
  name(fields: Fields): string;
  /** Set where AWS returns the document as it was sent, so that no spelling of it makes a perpetual diff. */
  readonly isStoredAsWritten?: true;
}

interface TypeBuilders {
  /** A type such as `aws_sqs_queue_policy`. Destroying it deletes the policy. */
  policyResource(policy: PolicyField): TerraformType;
  /** A type such as `aws_sqs_queue`, whose policy field is optional and computed: dropping it leaves the policy. */
  parentResource(policy: PolicyField): TerraformType;
}

type PolicyEntry = (place: string, name: string, document: Json) => Entry;

export function resourcePolicy<Client, Name extends keyof Client & string>(
  spec: ResourcePolicy<Client, Name>,
): Service {
  const { id, kind, noun, policyName, lockout, reader, actsOnObject } = spec;
  const entry: PolicyEntry = (place, name, value) => ({
    kind,
    place,
    on: `${spec.objectType}/${name}`,
    item: [],
    value,
  });
  const document = policyDocument({ type: "resource", ...spec.form });
  return {
    id,
    kinds: defineKinds<string>(id, {
      [kind]: { nature: "access", document, readOnly: true, ignoresCase: CASE_SENSITIVE },
    }),
    types: spec.types(typeBuilders(entry, spec.place)),
    model: {
      describe: ({ on }) => ({ object: `${noun} ${code(splitObject(on)[1])}`, what: policyName ?? "the document" }),
      isWholeObject: () => policyName === null,
      requires: () => [],
      affected: (policy, states) => affectedByDocument(policy, states),
    },
    permissions: resourcePolicyPermissions(kind, { noun, actsOnObject }),
    live: {
      names: BY_OBJECT_NAME,
      reader: "policy" in reader ? async () => policyReader(entry, reader) : reader,
      writer: NO_WRITER,
    },
    graph: resourcePolicyGraph({
      id,
      kind,
      objectType: spec.objectType,
      mustAllow: !("none" in lockout) && lockout.needsAllow === true,
    }),
    operations: REVIEW_ONLY,
    checks: { limits: [sizeLimit(kind, spec.maxSize)] },
    rules: "none" in lockout ? [] : [resourcePolicyLockoutRule({ kind, ...lockout })],
    drift: RESOURCE_POLICY_DRIFT,
    export: spec.export,
    sandbox: "not run",
  };
}

function typeBuilders(entry: PolicyEntry, uniqueIn: "account" | "region"): TypeBuilders {
  function claim({ field, name, isStoredAsWritten }: PolicyField, fields: Fields) {
    const place = uniqueIn === "account" ? fields.destination.account : placeOf(fields);
    const policy = entry(place, name(fields), fields.document(field));
    return isStoredAsWritten ? { field, wants: [policy] } : resourcePolicyClaim(field, policy);
  }
  return {
    policyResource: (policy) => ({ edits: replacedBy(...policy.namedBy), claims: (fields) => [claim(policy, fields)] }),
    parentResource: (policy) => ({
      accessFields: [...policy.namedBy, policy.field],
      // No entry stands for the resource itself, so no operation shows that it is missing.
      plannedFields: [policy.field],
      edits: replacedBy(...policy.namedBy),
      claims: (fields) => (fields.raw(policy.field) ? [{ ...claim(policy, fields), staysWhenOmitted: true }] : []),
    }),
  };
}

function policyReader<Client, Name extends keyof Client & string>(
  entry: PolicyEntry,
  api: PolicyApi<Client, Name>,
): Reader {
  return awsReader(api, (calls, { place, reach }) => async ({ on }) => {
    const names = on === undefined ? (await api.list(calls)).filter(reach.allows) : [splitObject(on)[1]];
    return gather(names, async (name) => {
      const text = await api.policy(calls, name);
      return text ? [entry(place, name, documentValue(text))] : [];
    });
  });
}
