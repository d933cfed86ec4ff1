import type { Advice } from "../advice.ts";

export const advice: Advice = {
  recreate({ address }, keepsObject) {
    // Two objects for one role would race, and deleting the old one takes the role's access along.
    if (keepsObject) {
      return {
        advice:
          "Put the old value back, or declare a new object with another name in the cloud and move the access over.",
      };
    }
    const isComposed = address.includes("#");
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
