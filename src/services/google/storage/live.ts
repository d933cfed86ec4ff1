import { objectKey } from "../../../core/entry.ts";
import { BY_OBJECT_NAME, type ServiceLive } from "../../live.ts";

export const storageLive: ServiceLive = {
  names: BY_OBJECT_NAME,
  reader: async () => (await import("./reader.ts")).reader,
  writer: {
    batching: {
      objectParts: [],
      requestKey: ({ entry }) => objectKey(entry),
      // No removal moves ahead of another batch's grant, and no grant ahead of a removal.
      mayJoin: (operation, _, passed) =>
        passed.flat().every(({ action }) => action === operation.action || action === "adopt"),
    },
    load: async () => (await import("./writer.ts")).prepareBatch,
  },
  scaffolder: async () => (await import("./scaffolder.ts")).scaffolder,
};
