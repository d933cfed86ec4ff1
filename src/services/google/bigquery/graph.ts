/** Who may use a dataset, through its access list, a binding on one of its tables, or a role on its project or above. */
import { type Entry, splitObject } from "../../../core/entry.ts";
import { GOOGLE } from "../../../core/places.ts";
import { mayEqual } from "../../../core/symbol.ts";
import { code, listOf } from "../../../core/text.ts";
import type { Tristate } from "../../../policy/tristate.ts";
import { type GraphView, isAdministrator, type Principal, type ServiceGraph } from "../../graph.ts";
import { bindingsHeldBy, memberOfPrincipal } from "../iam/graph.ts";
import {
  administratorGrants,
  conditionalPart,
  type RoleTable,
  requestParts,
  roleGrants,
  rolesWith,
} from "../iam/role-grants.ts";
import { isContainer } from "../iam/roles.ts";
import { bindingParts } from "../model.ts";
import { AUTHORIZED, accessScope, DATASET, datasetObject } from "./model.ts";

const TABLE = "bigquery_table";

interface Dataset {
  readonly project: string;
  readonly id: string;
}

const predefined = (...names: string[]) => names.map((name) => `roles/bigquery.${name}`);
const OWNERS = predefined("admin", "studioAdmin", "dataOwner");
const WRITERS = [...OWNERS, ...predefined("dataEditor")];

const ROLES_WITH: RoleTable = {
  "bigquery.tables.getData": [...WRITERS, ...predefined("dataViewer"), AUTHORIZED],
  "bigquery.tables.updateData": WRITERS,
  "bigquery.tables.delete": WRITERS,
  "bigquery.datasets.update": OWNERS,
};

function datasetOf(resource: string): Dataset | undefined {
  const [, project, id] = /^bq:\/\/([^/*?]+)\.(\w+)$/.exec(resource) ?? [];
  return project && id ? { project, id } : undefined;
}

/** Whether a binding on the object applies to the dataset, or to a part of it. */
function reaches(on: string, { project, id }: Dataset): Tristate {
  const [type, path] = splitObject(on);
  if (isContainer(on) && type !== "project") return "maybe";
  const wanted = { project: [project], [DATASET]: [project, id], [TABLE]: [project, id] }[type];
  const names = path.split("/");
  if (!wanted?.every((name, index) => mayEqual(name, names[index] ?? ""))) return "no";
  return wanted.every((name, index) => name === names[index]) ? "yes" : "maybe";
}

/** The name by which an access list grants to whoever has a basic role on the project. */
const TEAMS = new Map([
  ["roles/owner", "projectOwners"],
  ["roles/editor", "projectWriters"],
  ["roles/viewer", "projectReaders"],
]);

function bindingsOf(principal: Principal, dataset: Dataset, view: GraphView): Entry[] {
  const heldBy = (member = "") => bindingsHeldBy(view, member).filter(({ on }) => reaches(on, dataset) !== "no");
  const own = heldBy(memberOfPrincipal(principal));
  const teams = own.flatMap((entry) => (isContainer(entry.on) && TEAMS.get(bindingParts(entry).role)) || []);
  return [...own, ...teams.flatMap((team) => heldBy(team))];
}

const partOf = (binding: Entry) => (splitObject(binding.on)[0] === TABLE ? binding.on : conditionalPart(binding));

export const datasetGraph: Pick<ServiceGraph, "checkRequest" | "parts" | "grants"> = {
  async checkRequest({ action, resource }) {
    if (!resource.startsWith("bq://")) return undefined;
    if (!datasetOf(resource)) return `${code(resource)} is not one whole dataset. Write \`bq://PROJECT.DATASET\`.`;
    return (
      rolesWith(ROLES_WITH, action).length > 0 ||
      `For a dataset, the actions are ${listOf(Object.keys(ROLES_WITH).map(code))}.`
    );
  },
  parts(principal, request, view) {
    const dataset = datasetOf(request.resource);
    if (!dataset || principal.place !== GOOGLE) return [];
    return requestParts(ROLES_WITH, request, bindingsOf(principal, dataset, view).map(partOf));
  },
  grants(principal, { action, resource, within }, view) {
    const dataset = datasetOf(resource);
    if (!dataset || principal.place !== GOOGLE) return [];
    view.need([accessScope(datasetObject(dataset.project, dataset.id))]);
    if (isAdministrator(principal)) return administratorGrants(reaches(principal.name, dataset));
    const target = { roles: rolesWith(ROLES_WITH, action), reaches: ({ on }: Entry) => reaches(on, dataset), partOf };
    return roleGrants(view, bindingsOf(principal, dataset, view), { action, within }, target);
  },
};
