import { splitObject } from "../../../core/entry.ts";
import { code } from "../../../core/text.ts";
import { gather, shared } from "../../connection/requests.ts";
import { hasCode, OutOfReach } from "../../failure.ts";
import type { Reader } from "../../live.ts";
import type { GoogleReads, IamPolicy } from "../api.ts";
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

/** Reads the policies of the bound projects and of their service accounts. Those of other targets are left unread. */
export const reader: Reader = {
  calls: ["resourcemanager.projects.getIamPolicy", "iam.serviceAccounts.getIamPolicy", "iam.serviceAccounts.list"],
  async open(sessions) {
    const projects = boundProjects(sessions);
    const bindingsOn = shared(async (on) => {
      const [type, name] = splitObject(on);
      const id = type === "project" ? name : projectOfAccount(on);
      if (id === undefined) throw new OutOfReach("offline-only", `Latchkey does not read ${code(type)} policies live`);
      const policy = await (type === "project"
        ? projects.read(id, "project policies", (reads) => reads.getProjectPolicy())
        : projects.read(id, "service accounts", (reads) => accountPolicy(reads, name)));
      return bindingsOf(on, policy, (member) => member);
    });
    return async ({ on }) => gather(on ? [on] : (await projects.ids()).map((id) => `project/${id}`), bindingsOn);
  },
};
