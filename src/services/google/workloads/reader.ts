import { messageOf } from "../../../core/text.ts";
import { shared } from "../../connection/requests.ts";
import { hasCode, OutOfReach, outsidePatterns } from "../../failure.ts";
import type { Reader } from "../../live.ts";
import type { GoogleReads } from "../api.ts";
import { boundProjects } from "../bound-projects.ts";
import { accountEntry, dataformAgent, KIND, splitWorkload, type Workload, type WorkloadType } from "./model.ts";

/** Also keeps a name from changing the path of a request. */
const NAME = /^[\w-]{1,256}$/;

const ACCOUNT_OF: Record<WorkloadType, (reads: GoogleReads, workload: Workload) => Promise<string | undefined>> = {
  dataform_repository: async (reads, { project, region, names: [name = ""] }) =>
    (await reads.getDataformRepository(region, name)).serviceAccount || dataformAgent(project),
  dataform_workflow: async (reads, { region, names: [repository = "", name = ""] }) =>
    (await reads.getDataformWorkflowConfig(region, repository, name)).invocationConfig?.serviceAccount,
  workflow: async (reads, { region, names: [name = ""] }) => (await reads.getWorkflow(region, name)).serviceAccount,
};

export const reader: Reader = {
  calls: ["dataform.repositories.get", "dataform.workflowConfigs.get", "workflows.workflows.get"],
  async open(sessions) {
    const projects = boundProjects(sessions);
    await projects.ids();
    const entriesOn = shared(async (on) => {
      const workload = splitWorkload(on);
      const { type, project, region, names } = workload;
      if (!region) throw new OutOfReach("offline-only", "its region is not known");
      if (!(await projects.mayRead(project, { kind: KIND, on }))) throw outsidePatterns();
      if (![region, ...names].every((name) => NAME.test(name))) return [];
      const account = await projects.read(project, "workloads", (reads, isEmulated) =>
        ACCOUNT_OF[type](reads, workload).catch((error) => {
          // An emulator that lacks the whole API answers 404 too, and names nothing.
          if (hasCode(error, "404") && (!isEmulated || messageOf(error).includes(`'projects/`))) return undefined;
          throw error;
        }),
      );
      return account ? [accountEntry(on, account)] : [];
    });
    return async ({ on }) => {
      if (on === undefined) throw new OutOfReach("offline-only", "Latchkey does not list a project's workloads");
      return entriesOn(on);
    };
  },
};
