import type { Slot } from "../../core/entry.ts";
import { code } from "../../core/text.ts";
import { onDemand } from "../connection/requests.ts";
import type { ReadSessions } from "../connection/sessions.ts";
import { hasCode, OutOfReach } from "../failure.ts";
import type { GoogleReads } from "./api.ts";
import { NOT_EMULATED } from "./session.ts";

/** Reads from the projects that have credentials, through APIs that a Cloud Storage emulator lacks. */
export function boundProjects(sessions: ReadSessions) {
  const projects = onDemand(sessions.google);
  return {
    ids: async () => (await projects()).map(({ project }) => project),
    /** Whether the operator's name patterns let the slot be read. With no credentials, `read` says so. */
    async mayRead(id: string, slot: Pick<Slot, "kind" | "on">): Promise<boolean> {
      return (await projects()).find(({ project }) => project === id)?.reach.mayRead(slot) ?? true;
    },
    /** `what` names what is read, in the plural. */
    async read<T>(id: string, what: string, work: (reads: GoogleReads, isEmulated: boolean) => Promise<T>): Promise<T> {
      const target = (await projects()).find(({ project }) => project === id);
      if (!target) throw new OutOfReach("unbound", `there are no credentials for Google project ${code(id)}`);
      try {
        return await work(target.reads, target.emulated);
      } catch (error) {
        if (!target.emulated || !hasCode(error, ...NOT_EMULATED)) throw error;
        throw new OutOfReach("offline-only", `the emulator has no ${what}`);
      }
    },
  };
}
