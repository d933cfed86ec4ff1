import { parseArn } from "../../../policy/arn.ts";
import type { ServiceLive } from "../../live.ts";
import { type LakeTarget, SETTINGS, targetOf } from "./model.ts";

/** The most grants that one batch request takes. */
const BATCH_SIZE = 20;

/** A grant on the catalog or by tag expression reaches every database, so it has no name. */
function lakeName(target: LakeTarget): string | undefined {
  if (target.type === "location") return parseArn(target.arn)?.resource.split("/")[0];
  if (target.type === "tag") return target.tag.key;
  return "database" in target ? target.database : undefined;
}

export const lakeLive: ServiceLive = {
  names: {
    namesOf(slot) {
      const name = slot.on === SETTINGS ? undefined : lakeName(targetOf(slot));
      return name === undefined ? [] : [name];
    },
    // The settings decide what every grant means. Narrowed credentials only read them.
    isAlwaysRead: ({ on }) => on === SETTINGS,
  },
  reader: async () => (await import("./reader.ts")).reader,
  writer: {
    batching: {
      objectParts: [],
      requestKey: ({ action, entry }) => `${entry.on === SETTINGS ? SETTINGS : action} ${entry.place}`,
      mayJoin: ({ entry }, batch, passed) =>
        passed.length === 0 && (entry.on === SETTINGS || batch.length < BATCH_SIZE),
    },
    load: async () => (await import("./writer.ts")).prepareBatch,
  },
  scaffolder: async () => (await import("./scaffolder.ts")).scaffolder,
};
