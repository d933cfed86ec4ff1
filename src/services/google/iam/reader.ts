import { splitObject } from "../../../core/entry.ts";
import { code } from "../../../core/text.ts";
import { gather, onDemand, shared } from "../../connection/requests.ts";
import { hasCode, OutOfReach } from "../../failure.ts";
import type { Reader } from "../../live.ts";
import { bindingsOf } from "../model.ts";
import { NOT_EMULATED } from "../session.ts";

/** Reads the policies of the bound projects. Those of other targets are left unread. */
export const reader: Reader = {
  calls: ["resourcemanager.projects.getIamPolicy"],
  async open(sessions) {
    const projects = onDemand(sessions.google);
    const projectBindings = shared(async (on) => {
      const [type, id] = splitObject(on);
      if (type !== "project")
        throw new OutOfReach("offline-only", `Latchkey does not read ${code(type)} policies live`);
      const target = (await projects()).find(({ project }) => project === id);
      if (!target) throw new OutOfReach("unbound", `there are no credentials for Google project ${code(id)}`);
      try {
        return bindingsOf(on, await target.reads.getProjectPolicy(), (member) => member);
      } catch (error) {
        if (!target.emulated || !hasCode(error, ...NOT_EMULATED)) throw error;
        throw new OutOfReach("offline-only", "the emulator has no project policies");
      }
    });
    return async ({ on }) =>
      gather(on ? [on] : (await projects()).map(({ project }) => `project/${project}`), projectBindings);
  },
};
