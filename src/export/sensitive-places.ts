import { unique } from "../core/collections.ts";
import { mapStrings } from "../core/json.ts";
import { splitPlace, UNKNOWN_ACCOUNT } from "../core/places.ts";
import { MutableState } from "../core/state.ts";
import type { Sensitivity } from "../plan/index.ts";
import type { Access } from "../services/export/inventory.ts";

/**
 * A provider may take its account or Google project from a sensitive value. The id then reaches an export by other ways
 * than a resource's own fields: in the ARN that imports a policy, as a catalog id, or as a bucket's project. Here it is
 * made unknown again, so that the exported code looks it up.
 */
export function withoutSensitivePlaces(access: Access, sensitivity: Sensitivity): Access {
  const scopes = [...access.entries, ...access.exclusive.flatMap(({ owns = [] }) => owns)];
  const account = unique(scopes.map((scope) => splitPlace(scope).account)).find(
    (id) => /^\d{12}$/.test(id) && sensitivity.isSensitivePlace(id),
  );
  const hide = <T>(value: T): T =>
    account ? mapStrings(value, (text) => text.replaceAll(account, UNKNOWN_ACCOUNT)) : value;
  const known = [...(access.cloud ?? [])]
    .map(hide)
    .filter(({ value }) => typeof value !== "string" || !sensitivity.isSensitivePlace(value));
  return {
    ...access,
    entries: hide(access.entries),
    exclusive: hide(access.exclusive),
    cloud: access.cloud && new MutableState(known),
    origins: access.origins && new Map(hide([...access.origins])),
  };
}
