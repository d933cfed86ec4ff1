/** The `aws-auth` ConfigMap, which maps IAM principals to Kubernetes groups in lists of YAML. */
import { load } from "js-yaml";
import { isList, isObject, type Json } from "../../../core/json.ts";
import { hasSymbol, symbol } from "../../../core/symbol.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { eksEntry } from "./model.ts";

/** By key of the ConfigMap, the field of an item that names its principal. An account is the item itself. */
const LISTS = { mapRoles: "rolearn", mapUsers: "userarn", mapAccounts: "" };

interface Mapping {
  readonly member: string;
  readonly userName: string;
  readonly groups: readonly string[];
}

/** What cannot be read may map anyone to any group. */
function unknownMapping(source: Json): Mapping {
  const unknown = symbol("a mapping in aws-auth", source);
  return { member: unknown, userName: "", groups: [unknown] };
}

function mappingOf(item: Json, field: string): Mapping {
  if (!field && typeof item !== "object") return { member: String(item), userName: "", groups: [] };
  if (!isObject(item)) return unknownMapping(item);
  // The authenticator matches keys without regard to case.
  const values = new Map(Object.entries(item).map(([key, value]) => [key.toLowerCase(), value]));
  const [member, userName, given] = [values.get(field), values.get("username") ?? "", values.get("groups") ?? []];
  const groups = hasSymbol(given) && typeof given === "string" ? [given] : given;
  const isText = (value: Json): value is string => typeof value === "string";
  if (typeof member !== "string" || !isText(userName) || !isList(groups) || !groups.every(isText))
    return unknownMapping(item);
  return { member, userName, groups };
}

function mappingsIn(text: Json, field: string): Mapping[] {
  if (typeof text !== "string") return [unknownMapping(text)];
  if (text.trim() === "") return [];
  try {
    const items = (load(text, { json: true, maxAliases: 0 }) ?? []) as Json;
    return isList(items) ? items.map((item) => mappingOf(item, field)) : [unknownMapping(text)];
  } catch {
    return [unknownMapping(text)];
  }
}

/** Each key is written whole, so it replaces what EKS or anyone else has put in that list. */
export const AWS_AUTH: TerraformType = {
  onlyNamed: "aws-auth",
  generatedField: "cluster",
  overrides: { cluster: (instance) => instance.providerTarget() },
  fieldTypes: { data: "map" },
  edits: {},
  claims(fields) {
    const [place, on] = [fields.destination.account, `aws-auth/${fields.required("cluster")}`];
    const data = fields.raw("data") ?? {};
    const lists = Object.entries(LISTS).flatMap(([key, field]) => {
      const text = isObject(data) ? data[key] : data;
      return text === undefined ? [] : [{ key, mappings: mappingsIn(text, field) }];
    });
    const wants = lists.flatMap(({ key, mappings }) => [
      eksEntry("aws-auth-list", place, on, [key]),
      ...mappings.flatMap(({ member, userName, groups }) => [
        eksEntry("aws-auth-mapping", place, on, [key, member, ""], userName),
        ...groups.map((group) => eksEntry("aws-auth-mapping", place, on, [key, member, group])),
      ]),
    ]);
    const owns = lists.map(({ key }) => ({ kind: "aws-auth-mapping" as const, place, on, item: [key] }));
    return [{ field: "data", wants, owns }];
  },
};
