/**
 * A dataset's access list and its IAM policy are one piece of state, so an item of the list is a `google-binding` on
 * `bigquery_dataset/PROJECT/ID`. `{ role = "READER", group_by_email = "a@example.com" }` is `roles/bigquery.dataViewer`
 * for `group:a@example.com`. A view, routine or dataset that may read it has the role `authorized`.
 */

import { unique } from "../../../core/collections.ts";
import type { Entry, Scope, Slot } from "../../../core/entry.ts";
import { GOOGLE } from "../../../core/places.ts";
import type { Write } from "../../../core/rule.ts";
import { isSymbol } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import type { DatasetAccess } from "../api.ts";
import { binding, conditionKey } from "../model.ts";

export const DATASET = "bigquery_dataset";
export const AUTHORIZED = "authorized";

const BASIC_ROLES: ReadonlyMap<string, string> = new Map([
  ["OWNER", "roles/bigquery.dataOwner"],
  ["WRITER", "roles/bigquery.dataEditor"],
  ["READER", "roles/bigquery.dataViewer"],
]);

/** BigQuery lists `roles/bigquery.dataViewer` as `READER`, which an old provider takes for a difference. */
export function listedRoleAssumption({ slot, cause: { resource } }: Write): string | undefined {
  const [role = ""] = slot.item;
  const isRenamed = splitDataset(slot.on) && [...BASIC_ROLES.values()].includes(role);
  return isRenamed && JSON.stringify(resource.fields.access ?? null).includes(role)
    ? `The provider is taken to be recent enough to know ${code(role)} in a dataset's ${code("access")} by the name that BigQuery lists. An old one never converges.`
    : undefined;
}

/** `id` may be a whole path. */
export function datasetObject(project: string, id: string): string {
  const [, inPath = project, name = id] = /^projects\/([^/]+)\/datasets\/(.+)$/s.exec(id) ?? [];
  return `${DATASET}/${unique([inPath, name]).join("/")}`;
}

/** Undefined for any other object. */
export function splitDataset(on: string): { project: string; id: string } | undefined {
  const [type, project = "", id = project] = on.split("/");
  return type === DATASET ? { project, id } : undefined;
}

export function accessScope(on: string, ...item: string[]): Scope {
  return { kind: "google-binding", place: GOOGLE, on, item };
}

export const isAuthorized = ({ item }: Pick<Slot, "item">) => item[0] === AUTHORIZED;

/** An address that is wholly unknown may be a person's or a service account's. */
function memberOfEmail(email: string): string {
  if (isSymbol(email) || email.startsWith("deleted:")) return email;
  return `${/\.gserviceaccount\.com$/i.test(email) ? "serviceAccount" : "user"}:${email}`;
}

function authorizedMember({ view, routine, dataset }: DatasetAccess): string | undefined {
  if (view) return `view:${view.projectId}.${view.datasetId}.${view.tableId}`;
  if (routine) return `routine:${routine.projectId}.${routine.datasetId}.${routine.routineId}`;
  return dataset && `dataset:${dataset.dataset.projectId}.${dataset.dataset.datasetId}`;
}

/** Undefined for an item that names nobody, or gives no role. */
export function accessEntry(on: string, item: DatasetAccess): Entry | undefined {
  const { role, userByEmail, groupByEmail, domain, specialGroup, iamMember } = item;
  const authorized = authorizedMember(item);
  if (authorized) return binding(on, AUTHORIZED, authorized);
  const member =
    (userByEmail && memberOfEmail(userByEmail)) ||
    (groupByEmail && `group:${groupByEmail}`) ||
    (domain && `domain:${domain}`) ||
    specialGroup ||
    iamMember;
  return role && member ? binding(on, BASIC_ROLES.get(role) ?? role, member, conditionKey(item.condition)) : undefined;
}

/** What BigQuery gives a dataset that is made without a list. Its creator owns it too, which only a live read shows. */
export function defaultAccess(on: string): Entry[] {
  const teams = { OWNER: "projectOwners", WRITER: "projectWriters", READER: "projectReaders" };
  return Object.entries(teams).flatMap(([role, specialGroup]) => accessEntry(on, { role, specialGroup }) ?? []);
}
