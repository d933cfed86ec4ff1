/** A cluster declares no access here. It is read because destroying it takes its access entries and pod identities along. */

import { sole } from "../../../core/collections.ts";
import type { Fields } from "../../../core/fields.ts";
import type { Parent } from "../../../core/resource-type.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import {
  comesOrGoes,
  defaultsTo,
  inBlock,
  keptWhenOmitted,
  type SettingTest,
  withFixedSettings,
} from "../../dialects/fixed-settings.ts";
import { placeOf, replacedBy } from "../../dialects/terraform.ts";
import { regionalArn } from "../../dialects/terraform-schema.ts";
import { isSameMember, makesAdministrator, memberOf } from "./model.ts";

const CREATOR_IS_ADMIN = "bootstrap_cluster_creator_admin_permissions";

const HELD = [
  "eks-access-entry",
  "eks-group",
  "eks-user-name",
  "eks-access-policy",
  "eks-pod-identity",
  "eks-pod-role",
  "eks-addon-role",
] as const;

/** For a block that can be added in place. */
const goes: SettingTest = (before, after, field) =>
  before.blocks(field).length > 0 && comesOrGoes(before, after, field);

/** What a cluster that was made without the block has in its state depends on the provider that made it. */
const changesCreatorsAccess: SettingTest = (before, after, block) => {
  if (after.blocks(block).length === 0) return false;
  if (before.blocks(block).length === 0) return after.block(block).has(CREATOR_IS_ADMIN) && "maybe";
  return inBlock({ [CREATOR_IS_ADMIN]: defaultsTo("false") })(before, after, block);
};

/** Auto Mode's nodes can be given their first role in place, and lose it when the mode is turned off. */
const changesNodeRole: SettingTest = (before, after, block) => {
  const [was, is] = [before, after].map((fields) => fields.block(block).text("node_role_arn"));
  if (!was || was === is) return false;
  return is ? true : after.block(block).mayBeSet("enabled") && "maybe";
};

/** Only recent providers change this block in place. */
const dependsOnProvider: SettingTest = (before, after, block) => (before.has(block) || after.has(block)) && "maybe";

const FIXED_SETTINGS = {
  role_arn: defaultsTo(""),
  bootstrap_self_managed_addons: defaultsTo("true"),
  access_config: changesCreatorsAccess,
  encryption_config: goes,
  compute_config: changesNodeRole,
  kubernetes_network_config: inBlock({ ip_family: keptWhenOmitted("ipv4"), service_ipv4_cidr: keptWhenOmitted() }),
  outpost_config: inBlock({ control_plane_instance_type: defaultsTo("") }),
  remote_network_config: dependsOnProvider,
};

/** EKS makes whoever creates a cluster its administrator, unless there is an `access_config` that does not ask for that. */
function creatorsAccess(fields: Fields): Parent["givesCreator"] {
  if (fields.has("access_config") && !fields.block("access_config").mayBeSet(CREATOR_IS_ADMIN)) return undefined;
  const isKnown = !hasSymbol(fields.block("access_config").raw(CREATOR_IS_ADMIN) ?? null);
  return (entry, actors) => {
    const isAdminPolicy = entry.kind === "eks-access-policy" && makesAdministrator(entry) === "yes";
    if (entry.kind !== "eks-access-entry" && !isAdminPolicy) return false;
    const isCreator = sole(actors.map((actor) => isSameMember(memberOf(entry) ?? "", actor)));
    if (isCreator === "no") return false;
    return isCreator === "yes" && isKnown ? true : "maybe";
  };
}

export const CLUSTER = withFixedSettings(
  {
    attributes: { id: "{name}", arn: regionalArn("eks", "cluster/{name}") },
    hasDataSource: true,
    accessFields: ["name"],
    plannedFields: [],
    unsupportedFields: ["access_config"],
    blocks: Object.keys(FIXED_SETTINGS).filter((field) => field.endsWith("_config")),
    edits: replacedBy("name"),
    claims: () => [],
    parent: (fields) => ({
      scopes: HELD.map((kind) => ({ kind, place: placeOf(fields), item: [fields.required("name")] })),
      givesCreator: creatorsAccess(fields),
      contents: "its workloads",
    }),
  },
  FIXED_SETTINGS,
);
