import type { Advice } from "../advice.ts";
import { claimsOf } from "../claims.ts";

export const advice: Advice = {
  recreate(resource, keepsObject) {
    const { parent } = claimsOf(resource);
    if (parent) {
      return {
        advice: `Put the old value back, and declare a second object for the new one. Delete this one only when nothing needs it, since that destroys ${parent.contents}.`,
      };
    }
    // Two objects for one role would race, and deleting the old one takes the role's access along.
    if (keepsObject) {
      return {
        advice:
          "Put the old value back, or declare a new object with another name in the cloud and move the access over.",
      };
    }
    const isComposed = resource.address.includes("#");
    return isComposed
      ? {
          advice:
            "Give its entry in the Composition a new name, or replace the claim, so that the old object is deleted.",
        }
      : { advice: "Rename this object so that the old one is deleted.", remedy: { edit: "rename-object" } };
  },
  keepShared: () => undefined,
  declareMove: () => ({ advice: "Give the object its old name back." }),
  followReplacement: "Avoid the replacement if it cannot be missing until then.",
  refreshReference: "Write the value itself, or set `policy.resolve: Always` on the reference.",
  deletedProject: "Nothing applies the folder any more. Remove its objects and let that sync first, then delete it.",
  replacementCollides: "Give the new object another name in the cloud.",
  adopt: "Set `crossplane.io/external-name` to its name, or choose another name.",
  stabilise: "Use a fixed value.",
  protectingField: () => undefined,
};
