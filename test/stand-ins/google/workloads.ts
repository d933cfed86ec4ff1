/** The reads of a Dataform repository, its workflow configs and a workflow. */
import { Refusal } from "../world.ts";

const CALLS = {
  repositories: "dataform.repositories.get",
  workflowConfigs: "dataform.workflowConfigs.get",
  workflows: "workflows.workflows.get",
};

/** The permission that the call needs, and its work. Undefined for a path of another API. */
export function workloadCall(world, { pathname }) {
  const [, name, project, collection] = /^\/v1\/(projects\/([^/]+)\/locations\/.*\/(\w+)\/[^/]+)$/.exec(pathname) ?? [];
  if (!Object.hasOwn(CALLS, collection)) return undefined;
  const work = () => {
    const [api] = CALLS[collection].split(".");
    if (world.disabledApis.includes(api))
      throw new Refusal(
        403,
        "accessNotConfigured",
        `${api} has not been used in project ${project} or it is disabled.`,
      );
    const held = world.workloads.get(name);
    if (!held) throw new Refusal(404, "notFound", `Resource '${name}' was not found`);
    if (api !== "workflows") return { name, ...held };
    // A workflow always has an account, and gives it as a path however it was written.
    const { serviceAccount = `${world.projectNumbers.get(project)}-compute@developer.gserviceaccount.com` } = held;
    return { name, ...held, serviceAccount: `projects/${project}/serviceAccounts/${serviceAccount}` };
  };
  return [CALLS[collection], work];
}
