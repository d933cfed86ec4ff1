/** A cluster declares no access here. It is read because destroying it takes its access entries and pod identities along. */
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

const HELD = [
  "eks-access-entry",
  "eks-group",
  "eks-user-name",
  "eks-access-policy",
  "eks-pod-identity",
  "eks-pod-role",
] as const;

/** For a block that can be added in place. */
const goes: SettingTest = (before, after, field) =>
  before.blocks(field).length > 0 && comesOrGoes(before, after, field);

/** What a cluster that was made without the block has in its state depends on the provider that made it. */
const changesCreatorsAccess: SettingTest = (before, after, block) => {
  const field = "bootstrap_cluster_creator_admin_permissions";
  if (after.blocks(block).length === 0) return false;
  if (before.blocks(block).length === 0) return after.block(block).has(field) && "maybe";
  return inBlock({ [field]: defaultsTo("false") })(before, after, block);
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
      contents: "its workloads",
    }),
  },
  FIXED_SETTINGS,
);
