import { countLimit, type ServiceChecks } from "../../../checks.ts";
import { bindingParts } from "../../model.ts";
import { lostRoleAssumption } from "../../permissions.ts";
import { LEGACY_ROLES } from "../acl.ts";

export const storageChecks: ServiceChecks = {
  boundPrincipal: (entry) => (entry.kind === "bucket-binding" ? bindingParts(entry).member : undefined),
  assumption: lostRoleAssumption,
  limits: [
    countLimit("bucket-binding", "members in its bindings", 1500),
    {
      ...countLimit("bucket-binding", "ACL entries", 100),
      counts: (entry) => Object.values(LEGACY_ROLES).includes(bindingParts(entry).role),
    },
    countLimit("default-object-acl", "default object ACL entries", 100),
  ],
  leftover: () => ({
    spared: { entries: "a project's default entries", advice: "List it, or own the role with a bucket IAM binding." },
  }),
  listedAs: (slot) => (slot.kind === "bucket-binding" ? bindingParts(slot).member : undefined),
};
