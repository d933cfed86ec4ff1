/** BigQuery's read of a dataset. One exists if it has any access. */
import { GOOGLE } from "../../../src/core/places.ts";
import { bindingParts } from "../../../src/services/google/model.ts";
import { Refusal } from "../world.ts";

const BASIC_ROLES = { dataOwner: "OWNER", dataEditor: "WRITER", dataViewer: "READER" };
const FIELDS = { user: "userByEmail", serviceAccount: "userByEmail", group: "groupByEmail", domain: "domain" };

function itemOf({ role, condition, member }) {
  const [type, name] = member.split(":");
  if (type === "view") {
    const [projectId, datasetId, tableId] = name.split(".");
    return { view: { projectId, datasetId, tableId } };
  }
  const other = /^project|^allAuthenticatedUsers$/.test(member) ? "specialGroup" : "iamMember";
  return {
    role: BASIC_ROLES[role.replace("roles/bigquery.", "")] ?? role,
    ...(FIELDS[type] ? { [FIELDS[type]]: name } : { [other]: member }),
    condition: condition ? JSON.parse(condition) : undefined,
  };
}

/** The permission that the call needs, and its work. Undefined for a path of another API. */
export function bigQueryCall(world, { pathname, searchParams: query }) {
  const [, project, id] = /^\/bigquery\/v2\/projects\/([^/]+)\/datasets\/([^/]+)$/.exec(pathname) ?? [];
  if (!id) return undefined;
  const work = () => {
    const on = `bigquery_dataset/${project}/${id}`;
    const held = world.state.within({ kind: "google-binding", place: GOOGLE, on, item: [] }).map(bindingParts);
    if (held.length === 0) throw new Refusal(404, "notFound", `Not found: Dataset ${project}:${id}`);
    if (world.hidesDatasetAccess) return {};
    const isShown = ({ condition }) => !condition || query.get("accessPolicyVersion") === "3";
    return { access: held.filter(isShown).map(itemOf) };
  };
  return ["bigquery.datasets.get", work];
}
