import { type Slot, splitObject } from "../../../core/entry.ts";
import { lastPart } from "../../../core/text.ts";
import type { ServiceLive } from "../../live.ts";
import { iamBatching } from "./batching.ts";

const isAwsManaged = ({ on }: Pick<Slot, "on">) => on.startsWith("aws-policy/");

/** Quotas and AWS's own policies bear on every role and belong to no team. Narrowed credentials only read them. */
const isShared = (slot: Pick<Slot, "kind" | "on">) => slot.kind === "quota" || isAwsManaged(slot);

export const iamLive: ServiceLive = {
  names: {
    namesOf(slot) {
      if (isShared(slot)) return [];
      const [type, name] = splitObject(slot.on);
      const own = type === "policy" ? lastPart(name) : name;
      return slot.kind === "membership" || (slot.kind === "instance-profile" && slot.item.length > 0)
        ? [own, slot.item[0] ?? ""]
        : [own];
    },
    isAlwaysRead: isShared,
  },
  reader: async () => (await import("./reader.ts")).reader,
  writer: {
    batching: iamBatching,
    refusal: (entry) => (isAwsManaged(entry) ? "AWS manages that policy" : undefined),
    load: async () => (await import("./writer.ts")).prepareBatch,
  },
};
