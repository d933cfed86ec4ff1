import { asList, documentValue, hashOf, type JsonObject } from "../../core/json.ts";
import { partitionOf, UNKNOWN_ACCOUNT, UNKNOWN_GOOGLE_PROJECT, UNKNOWN_REGION } from "../../core/places.ts";
import type { Lifecycle } from "../../core/resource.ts";
import type { ReferencedObject } from "../../core/resource-type.ts";
import { hasSymbol, symbol } from "../../core/symbol.ts";
import { code } from "../../core/text.ts";
import { resourceTypeFor } from "../../services/resource-types.ts";
import { type ClusterContext, type Connection, filled, namespaceAnnotation } from "../cluster/connection.ts";
import { followReference, namedIn, type Resolution } from "../cluster/references.ts";
import { asResource, type Interpretation, malformed } from "../cluster/resource.ts";
import { lifecycleByAnnotation, mayBeAnything } from "../cluster/spec.ts";
import { annotationOf, groupKindOf, groupOf } from "../kubernetes/metadata.ts";
import type { ProjectObject } from "../kubernetes/object-index.ts";
import { addressOf, describe, type KubeObject, namespaceOf } from "../kubernetes/objects.ts";
import { at, objectAt, textAt, without, withoutNulls } from "../kubernetes/tree.ts";
import { unreadObject } from "../kubernetes/unread-inputs.ts";
import { ADOPTION_POLICY, DELETION_POLICY, OWNER_ACCOUNT } from "./controller.ts";

const READ_ONLY = "services.k8s.aws/read-only";

export function interpretAck(placed: ProjectObject, cluster: ClusterContext): Interpretation {
  const { object } = placed;
  const lifecycle = lifecycleOf(placed, cluster);
  const refusal =
    malformed(object, ["spec"]) ?? unknownMode(object) ?? (lifecycle.inertBy ? undefined : filledFromCloud(object));
  if (refusal) return { unreadInputs: [refusal] };
  // An observer needs no more than a name.
  if (lifecycle.inertBy && !at(object.value, "spec")) return { unreadInputs: [] };
  const { fields, resolutions } = resolveReferences(placed, cluster);
  const adoptionPolicy = annotationOf(object.value, ADOPTION_POLICY);
  return asResource(object, {
    dialect: "ack",
    type: groupKindOf(object.value),
    ...connectionOf(placed, cluster),
    fields: { ...fields, ...(adoptionPolicy && { adoptionPolicy }) },
    ...(lifecycle.inertBy && { incomplete: true }),
    lifecycle,
    resolutions,
  });
}

/** These decide whether the controller writes the object's fields at all. */
function unknownMode(object: KubeObject) {
  const key = [READ_ONLY, ADOPTION_POLICY].find((each) => mayBeAnything(annotationOf(object.value, each)));
  if (!key) return undefined;
  const reason = `${code(key)} of ${describe(object)} is not known. Give the value under ${code("variables")} in the config or with ${code("--var")}.`;
  return { ...unreadObject(object, "mode", "unknown", reason), hides: { addresses: [addressOf(object)] } };
}

/** With `adopt` the controller copies the live object into `spec`, so a field that is left out is not empty. */
function filledFromCloud(object: KubeObject) {
  if (annotationOf(object.value, ADOPTION_POLICY) !== "adopt") return undefined;
  const reason = `${describe(object)} takes its fields from the cloud. Write them out, and set ${code(`${ADOPTION_POLICY}: adopt-or-create`)}.`;
  return { ...unreadObject(object, "adopt", "unknown", reason), hides: { addresses: [addressOf(object)] } };
}

function lifecycleOf(placed: ProjectObject, cluster: ClusterContext): Lifecycle {
  const { value } = placed.object;
  if (annotationOf(value, READ_ONLY)?.toLowerCase() === "true") {
    const setting = `${READ_ONLY}: "true"`;
    return { inertBy: setting, retainedBy: setting };
  }
  if (annotationOf(value, DELETION_POLICY)) return lifecycleByAnnotation(value, DELETION_POLICY, "retain");
  // A Namespace sets the policy for one service, as `iam.services.k8s.aws/deletion-policy`.
  const key = `${groupOf(value)}/deletion-policy`;
  const policy = namespaceAnnotation(placed, cluster, key);
  const lifecycle = lifecycleByAnnotation(value, key, "retain", policy);
  // With neither annotation, a flag of the controller decides.
  return policy === undefined && !lifecycle.retainedBy
    ? { ...lifecycle, deletedUnless: "--deletion-policy=retain" }
    : lifecycle;
}

/** The controller works in its own account, unless the object's Namespace or an IAMRoleSelector picks another. */
function connectionOf(placed: ProjectObject, cluster: ClusterContext): Connection {
  const { object, project } = placed;
  const ofNamespace = (key: string) => namespaceAnnotation(placed, cluster, key);
  const [owner, team] = [ofNamespace(OWNER_ACCOUNT), ofNamespace("services.k8s.aws/team-id")];
  const isSelected = cluster.objectIndex.nearest(project, { groupKind: "services.k8s.aws/IAMRoleSelector" }).length > 0;
  const namespace = namespaceOf(object.value) ?? "";
  const choice = owner ?? team ?? (isSelected ? namespace : undefined);
  const isAccountKnown = owner !== undefined && !hasSymbol(owner);
  const chosen = owner ?? (team && symbol(`account of ${team}`));
  const region =
    filled(annotationOf(object.value, "services.k8s.aws/region"), object) ??
    ofNamespace("services.k8s.aws/default-region") ??
    project.region ??
    UNKNOWN_REGION;
  return {
    ...(choice && { credentials: { setting: `namespace ${code(namespace)}`, id: hashOf(choice), isAccountKnown } }),
    destination: {
      account: isAccountKnown ? owner : (project.account ?? chosen ?? UNKNOWN_ACCOUNT),
      region,
      partition: partitionOf(region),
      googleProject: project.googleProject ?? UNKNOWN_GOOGLE_PROJECT,
    },
  };
}

/** `spec`, with each `xRef: {from: {name}}` replaced by its plain field. ACK follows them anew at every reconcile. */
function resolveReferences(
  referrer: ProjectObject,
  cluster: ClusterContext,
): { fields: JsonObject; resolutions: Resolution[] } {
  const { value } = referrer.object;
  let fields = objectAt(withoutNulls(objectAt(value, "spec")));
  const resolutions: Resolution[] = [];
  for (const [stem, target] of Object.entries(resourceTypeFor("ack", groupKindOf(value))?.references ?? {})) {
    const [key, field] = [`${stem}${target.list ? "Refs" : "Ref"}`, target.list ?? target.field ?? stem];
    const references = asList(fields[key]).map((reference) => at(reference, "from") ?? reference);
    // With both set the controller does nothing, which the resource type reports.
    if (references.length > 0 && asList(fields[field]).length > 0) continue;
    fields = without(fields, key);
    if (references.length === 0) continue;
    const group = target.service ? `${target.service}.services.k8s.aws` : groupOf(value);
    const followed = references.map((written) =>
      followReference(cluster.objectIndex, {
        ...namedIn(referrer, written, group, target.kind),
        key,
        field,
        source: key,
        attribute: target.attribute,
        read: (found) => target.value(referencedObject(found, cluster)),
        unresolved: (unknown) => target.unresolved?.(unknown, referencedObject(referrer, cluster)),
      }),
    );
    const values = followed.flatMap((each) => each.values);
    fields = { ...fields, [field]: target.list ? values : (values[0] ?? "") };
    resolutions.push(...followed);
  }
  return { fields, resolutions };
}

function referencedObject(placed: ProjectObject, cluster: ClusterContext): ReferencedObject {
  const { object } = placed;
  const adopted = documentValue(annotationOf(object.value, "services.k8s.aws/adoption-fields") ?? "{}");
  const field = (name: string) => filled(textAt(object.value, "spec", name) ?? textAt(adopted, name), object);
  return {
    address: addressOf(object),
    externalName: () => field("arn") ?? field("name") ?? symbol("name", addressOf(object)),
    destination: () => connectionOf(placed, cluster).destination,
    field,
  };
}
