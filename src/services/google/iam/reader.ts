import { type Entry, splitObject } from "../../../core/entry.ts";
import { code, messageOf } from "../../../core/text.ts";
import { gather, shared } from "../../connection/requests.ts";
import { hasCode, OutOfReach, outsidePatterns } from "../../failure.ts";
import type { Reader } from "../../live.ts";
import type { GoogleReads, IamPolicy } from "../api.ts";
import { accessEntry, splitDataset } from "../bigquery/model.ts";
import { boundProjects } from "../bound-projects.ts";
import { bindingsOf } from "../model.ts";
import { projectOfAccount } from "../service-accounts/model.ts";

/** An account that does not exist has no bindings. An emulator says the same of any, and so fails the listing. */
async function accountPolicy(reads: GoogleReads, email: string): Promise<IamPolicy> {
  try {
    return await reads.getServiceAccountPolicy(email);
  } catch (error) {
    if (!hasCode(error, "404") || (await reads.listServiceAccounts()).some((one) => one.email === email)) throw error;
    return {};
  }
}

/** BigQuery names the dataset that it lacks, which tells its answer from an emulator's. */
async function datasetBindings(reads: GoogleReads, on: string, id: string): Promise<Entry[]> {
  try {
    const { access } = await reads.getDataset(id);
    // Every dataset has an owner, so an answer with no list has hidden it.
    if (!access)
      throw new OutOfReach(
        "denied",
        "the dataset's `access` was left out, as it is without `bigquery.datasets.getIamPolicy`",
      );
    return access.flatMap((item) => accessEntry(on, item) ?? []);
  } catch (error) {
    if (hasCode(error, "404") && messageOf(error).includes("Not found: Dataset")) return [];
    throw error;
  }
}

/** Reads the policies of the bound projects, and of their service accounts and datasets. Others are left unread. */
export const reader: Reader = {
  calls: [
    "resourcemanager.projects.getIamPolicy",
    "iam.serviceAccounts.getIamPolicy",
    "iam.serviceAccounts.list",
    "bigquery.datasets.get",
  ],
  async open(sessions) {
    const projects = boundProjects(sessions);
    const bindingsOn = shared(async (on) => {
      const [[type, name], dataset] = [splitObject(on), splitDataset(on)];
      const id = type === "project" ? name : (dataset?.project ?? projectOfAccount(on));
      if (id === undefined) throw new OutOfReach("offline-only", `Latchkey does not read ${code(type)} policies live`);
      if (!(await projects.mayRead(id, { kind: "google-binding", on }))) throw outsidePatterns();
      if (dataset) return projects.read(id, "datasets", (reads) => datasetBindings(reads, on, dataset.id));
      const policy = await (type === "project"
        ? projects.read(id, "project policies", (reads) => reads.getProjectPolicy())
        : projects.read(id, "service accounts", (reads) => accountPolicy(reads, name)));
      return bindingsOf(on, policy, (member) => member);
    });
    return async ({ on }) => gather(on ? [on] : (await projects.ids()).map((id) => `project/${id}`), bindingsOn);
  },
};
