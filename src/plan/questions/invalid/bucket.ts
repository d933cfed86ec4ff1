import { uniqueBy } from "../../../access/collections.ts";
import { type Entry, keyOf, objectKey, type Scope } from "../../../access/entry.ts";
import { hasSymbol } from "../../../access/symbol.ts";
import { capitalise, code } from "../../../access/text.ts";
import { bindingParts, bucketEntry, bucketSetting } from "../../../clouds/google/model.ts";
import { describe, phrase } from "../../../clouds/models.ts";
import type { Answer, Hazard, Scene } from "../../scene.ts";
import { breaksPrevention, breaksUniformAccess, isBucketGrant, memberOf } from "../buckets.ts";
import { type Declared, declared } from "../declared.ts";

const BASIC_ROLES = ["roles/owner", "roles/editor", "roles/viewer"];

export function refusedBucketGrants(scene: Scene): Answer {
  const grants = declared(scene, isBucketGrant);
  const checks = [underUniformAccess, conditionalWithoutUniformAccess, underPrevention, basicRole];
  const hazards = grants.flatMap((grant) => checks.flatMap((check) => check(scene, grant) ?? []).slice(0, 1));
  return { hazards: uniqueBy(hazards, ({ subject, cause }) => `${subject} ${cause.resource.address}`) };
}

function underUniformAccess(scene: Scene, { entry, cause }: Declared): Hazard | undefined {
  if (!breaksUniformAccess(scene, entry, cause)) return undefined;
  return {
    rule: "uniform-access",
    subject: `${objectKey(entry)} ${entry.kind} acl`,
    cause,
    refused: [entry],
    title: `The ACL of ${describe(entry).object} is refused under uniform bucket-level access`,
    detail:
      "Google turns down every ACL call on such a bucket, reads included, so the apply fails. Grant the same access with IAM members and remove the ACL, or turn uniform access off.",
  };
}

function conditionalWithoutUniformAccess(scene: Scene, { entry, cause }: Declared): Hazard | undefined {
  const condition = entry.kind === "bucket-binding" && bindingParts(entry).condition;
  const setting = bucketSetting(entry.on, "uniformAccess");
  const value = scene.after.get(setting)?.value;
  if (!condition || value === true || hasSymbol(value)) return undefined;
  const live = scene.isLive(setting);
  if (!live && scene.declarer(bucketEntry(entry.on))?.side !== "head") return undefined;
  return {
    rule: "uniform-access",
    subject: keyOf(entry),
    cause,
    refused: [entry],
    severity: live ? "error" : "warning",
    title: `${capitalise(phrase(entry))} needs uniform bucket-level access`,
    detail: `Google takes conditions only on a bucket that has it, and ${live ? "this one does not" : "the manifests do not turn it on"}. Turn it on, or drop the condition.`,
  };
}

function underPrevention(scene: Scene, { entry, cause }: Declared): Hazard | undefined {
  // A grant that is already there is overridden by prevention, and fails nothing.
  if (!breaksPrevention(scene, entry) || scene.before.get(entry)) return undefined;
  return {
    rule: "public-access-prevention",
    subject: keyOf(entry),
    cause,
    refused: [entry],
    title: `${capitalise(phrase(entry))} is refused by public access prevention`,
    detail: `The bucket enforces it, so the apply fails. Remove ${code(memberOf(entry))}, or set prevention to \`inherited\` if the bucket is meant to be public.`,
  };
}

function basicRole(_scene: Scene, { entry, cause }: Declared): Hazard | undefined {
  if (!isBasicRole(entry)) return undefined;
  return {
    rule: "wrong-permission",
    subject: keyOf(entry),
    cause,
    refused: [entry],
    title: `${capitalise(phrase(entry))} is refused`,
    detail:
      "A bucket takes no basic role, so the apply fails. Use a storage role, such as `roles/storage.objectViewer`.",
  };
}

function isBasicRole(entry: Entry): boolean {
  return entry.kind === "bucket-binding" && BASIC_ROLES.includes(bindingParts(entry).role);
}

export function bucketSettingNeeds({ writes }: Scene): Scope[] {
  return writes
    .filter(({ slot }) => isBucketGrant(slot))
    .map(({ slot: { place, on } }) => ({ kind: "bucket-setting", place, on, item: [] }));
}
