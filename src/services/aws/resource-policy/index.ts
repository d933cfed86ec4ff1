/**
 * Builds a whole service from the few facts that tell one sort of resource policy from another. It fits wherever access
 * is one document on one named resource. Latchkey reviews such policies and never writes them.
 *
 * Each policy is one entry on the object `OBJECT_TYPE/NAME`. No entry stands for the resource itself: its type
 * says what goes with it. A service with more than that, such as S3 with its public access block, spreads the result and replaces the parts that differ.
 */

import { type Entry, splitObject } from "../../../core/entry.ts";
import type { Json } from "../../../core/json.ts";
import { documentValue } from "../../../core/json.ts";
import { CASE_SENSITIVE, defineKinds, type ResourcePolicyForm } from "../../../core/kind.ts";
import { splitPlace } from "../../../core/places.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import type { Arn } from "../../../policy/arn.ts";
import { policyDocument } from "../../../policy/document.ts";
import { sizeLimit } from "../../checks.ts";
import { gather, shared } from "../../connection/requests.ts";
import { RESOURCE_POLICY_DRIFT } from "../../drift.ts";
import { OutOfReach } from "../../failure.ts";
import { type Absent, BY_OBJECT_NAME, NO_WRITER, type Reader, type ServiceLive } from "../../live.ts";
import { NO_LOOKUPS, REVIEW_ONLY } from "../../operations.ts";
import type { PermissionSubject } from "../../permissions.ts";
import type { Service } from "../../service.ts";
import type { ServiceTypes } from "../../service-types.ts";
import type { Calls } from "../calls.ts";
import { affectedByDocument } from "../iam/affected.ts";
import { type AwsApi, awsReader } from "../live.ts";
import { type FurtherStatements, resourcePolicyGraph } from "./graph.ts";
import { type PolicyManagement, resourcePolicyLockoutRule } from "./lockout.ts";
import { resourcePolicyPermissions } from "./permissions.ts";
import { generatedId, splitStatements, statementSubjects } from "./statements.ts";
import { type PolicyLocation, type TypeBuilders, typeBuilders } from "./types.ts";

interface ResourcePolicy<Client, Name extends keyof Client & string>
  extends PolicyLocation,
    Pick<PermissionSubject, "actsOnObject"> {
  readonly id: string;
  /** What messages call the resource: "SQS queue". */
  readonly noun: string;
  /**
   * What messages call its policy, "the queue policy", or each of its statements, "permission". `null` where the policy
   * is a resource in its own right.
   */
  readonly policyName: string | null;
  readonly form: Omit<ResourcePolicyForm, "type">;
  /** In characters, without whitespace. */
  readonly maxSize: number;
  /** `none` says why the policy cannot shut out whoever manages it. */
  readonly lockout: Omit<PolicyManagement, "kind"> | Absent;
  readonly reader: PolicyApi<Client, Name> | ServiceLive["reader"];
  readonly export: Service["export"];
  /** The name in the last part of an ARN, for a service whose names can hold a slash. */
  nameInArn?(resource: string): string;
  readonly further?: FurtherStatements;
  /** Whether it is the policy that AWS gives a new resource. */
  isDefault?(policy: Entry): boolean;
  /** The policy that is in force where there is none, for a resource that is then open. */
  readonly whenAbsent?: Json;
  /** As in `ServiceChecks`. */
  readonly whyPublic?: string;
  /** As in `ServiceChecks`. */
  readonly refusesOverwrite?: true;
  types(define: TypeBuilders): ServiceTypes;
}

interface PolicyApi<Client, Name extends keyof Client & string> extends AwsApi<Client, Name> {
  /** The names of all the resources in the place, or why they are not asked for. */
  readonly list: ((calls: Calls<Client, Name>) => Promise<string[]>) | Absent;
  /** The policy, or its text. Undefined if the resource has none or does not exist. `name` comes from a manifest. */
  policy(
    calls: Calls<Client, Name>,
    name: string,
    where: Pick<Arn, "partition" | "region" | "account">,
  ): Promise<Json | undefined>;
}

export function resourcePolicy<Client, Name extends keyof Client & string>(
  spec: ResourcePolicy<Client, Name>,
): Service {
  const { id, kind, noun, policyName, lockout, reader, actsOnObject, byStatement } = spec;
  const what = ([id = ""]: readonly string[]) => {
    if (!byStatement) return policyName ?? "the document";
    return hasSymbol(id) ? `a ${policyName}` : `${policyName} ${code(id)}`;
  };
  const document = policyDocument({ type: "resource", ...spec.form });
  return {
    id,
    kinds: defineKinds<string>(id, {
      [kind]: { nature: "access", document, readOnly: true, ignoresCase: CASE_SENSITIVE },
    }),
    types: spec.types(typeBuilders(spec)),
    model: {
      describe: ({ on, item }) => ({ object: `${noun} ${code(splitObject(on)[1])}`, what: what(item) }),
      isWholeObject: () => policyName === null,
      requires: () => [],
      isDefault: spec.isDefault,
      affected: (policy, states) => affectedByDocument(policy, states),
    },
    permissions: byStatement
      ? { subjects: (context) => statementSubjects(context, kind, { noun, actsOnObject }) }
      : resourcePolicyPermissions(kind, { noun, actsOnObject }, spec.whenAbsent),
    live: {
      names: BY_OBJECT_NAME,
      reader: "policy" in reader ? async () => policyReader(spec, reader) : reader,
      writer: NO_WRITER,
    },
    graph: resourcePolicyGraph({
      id,
      kind,
      objectType: spec.objectType,
      nameInArn: spec.nameInArn,
      further: spec.further,
      mustAllow: !("none" in lockout) && lockout.needsAllow === true,
    }),
    operations: { ...REVIEW_ONLY, lookups: { ...NO_LOOKUPS, generatedName: generatedId } },
    checks: {
      limits: [sizeLimit(kind, spec.maxSize)],
      whyPublic: () => spec.whyPublic,
      refusesOverwrite: spec.refusesOverwrite,
    },
    rules: "none" in lockout ? [] : [resourcePolicyLockoutRule({ kind, ...lockout })],
    drift: RESOURCE_POLICY_DRIFT,
    export: spec.export,
    sandbox: "not run",
  };
}

function policyReader<Client, Name extends keyof Client & string>(
  { kind, objectType, byStatement }: PolicyLocation,
  api: PolicyApi<Client, Name>,
): Reader {
  return awsReader(api, (calls, { place, reach, account, partition }) => {
    const where = { partition, account, region: splitPlace({ place }).region ?? "" };
    const read = shared(async (name): Promise<Entry[]> => {
      const text = await api.policy(calls, name, where);
      if (!text) return [];
      const [scope, value] = [{ kind, place, on: `${objectType}/${name}`, item: [] }, documentValue(text)];
      return byStatement ? splitStatements(scope, value) : [{ ...scope, value }];
    });
    return async ({ on }) => {
      if (on !== undefined) return read(splitObject(on)[1]);
      if ("none" in api.list) throw new OutOfReach("offline-only", api.list.none);
      return gather((await api.list(calls)).filter(reach.allows), read);
    };
  });
}
