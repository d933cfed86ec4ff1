/** What all Kubernetes controllers do alike. One project can hold objects for several of them. */
import { code } from "../../core/text.ts";
import { showPlaceholders } from "../../policy/arn.ts";
import type { Advice } from "../advice.ts";
import { claimsOf } from "../claims.ts";
import { clusterDeletion } from "../kubernetes/deletion.ts";
import type { Addressing, Applying, Tool, Wording } from "../tool.ts";
import { alignProjects } from "./align.ts";
import { editor } from "./editor.ts";
import { readClusters } from "./read.ts";

/** What one controller says for itself. */
interface ControllerTraits
  extends Pick<Tool, "id" | "name" | "dialects" | "declare">,
    Partial<Pick<Tool, "declareInSet">>,
    Pick<Applying, "adoptsExisting"> {
  readonly wording: Pick<Wording, "fieldName" | "howToRetain" | "howToNameAccount">;
  readonly advice: Pick<Advice, "adopt"> & Partial<Advice>;
}

const addressing: Addressing = {
  // An object belongs to the cluster, whichever folder it is applied from.
  scope: () => "cluster",
  mover: () => (address) => address,
  movesBetween: () => [],
  aliases: () => [],
  alignBase: alignProjects,
  conflictKeys: ({ resources }) => resources.map(({ address }) => address),
  // A Composition that no composite uses is rendered for one composite named `*`.
  isStandIn: ({ address }) => address.includes("/*"),
};

const sharedAdvice: Omit<Advice, "adopt"> = {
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
    const keptBy = resource.lifecycle.pruning?.keptAnywhereBy;
    if (isComposed) {
      const orClaim = keptBy ? "" : ", or replace the claim,";
      return { advice: `Give its entry in the Composition a new name${orClaim} so that the old object is deleted.` };
    }
    if (!keptBy)
      return { advice: "Rename this object so that the old one is deleted.", remedy: { edit: "rename-object" } };
    return {
      advice: `Renaming it would leave the old object in the cluster, because of ${keptBy}. First turn pruning on in a change of its own, with the old value, and check what else that deletes. Then make the edit and rename this object.`,
    };
  },
  keepShared: () => undefined,
  declareMove: () => ({ advice: "Give the object its old name back." }),
  keepName: "Give the object its old name back, or give the new one another name in the cloud.",
  keepUndeclared: "Declare what should stay, or use an additive resource.",
  followReplacement: "Avoid the replacement if it cannot be missing until then.",
  refreshReference: "Write the value itself.",
  deletedProject: "Nothing applies the folder any more. Remove its objects and let that sync first, then delete it.",
  replacementCollides: "Give the new object another name in the cloud.",
  stabilise: "Use a fixed value.",
  protectingField: () => undefined,
};

export function controllerTool({ adoptsExisting, wording, advice, ...own }: ControllerTraits): Tool {
  return {
    declareInSet: async () => undefined,
    ...own,
    platform: "kubernetes",
    read: readClusters,
    modules: undefined,
    addressing,
    deletion: clusterDeletion(own.name),
    // Each object is reconciled by itself.
    applying: {
      adoptsExisting,
      retries: true,
      forcesReplacement: () => false,
      relocates: () => false,
      order: () => ({ waitsFor: () => false, cycles: () => [] }),
    },
    advice: { ...sharedAdvice, ...advice },
    editor,
    wording: {
      resourceName: ({ address }) => code(showPlaceholders(address.slice(address.indexOf("/") + 1))),
      qualifiedName: ({ resource }) => code(showPlaceholders(resource.address)),
      nextRun: "its next reconcile",
      ...wording,
    },
  };
}
