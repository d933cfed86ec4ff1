import type { Claim } from "../../../core/claim.ts";
import type { Fields } from "../../../core/fields.ts";
import { GOOGLE } from "../../../core/places.ts";
import { hasSymbol, isSymbol, lowerCase } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { defaultsTo, differs, inBlock, withFixedSettings } from "../../dialects/fixed-settings.ts";
import { entryIn, exclusive, replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { googleIamType } from "../iam/terraform.ts";
import { type BucketSetting, binding, bucketEntry, bucketObject, bucketSetting, OWNERS } from "../model.ts";
import { defaultBindings, isAclRole, LEGACY_ROLES, predefinedGrants } from "./acl.ts";
import {
  type Grant,
  grants,
  listedGrants,
  listedPairs,
  predefinedName,
  predefinedObjectGrants,
  USE_A_PREDEFINED_ACL,
} from "./acl-fields.ts";
import {
  comparisonByPosition,
  isTeamsDefaultRole,
  KEEPS_PROJECT_DEFAULTS_SINCE,
  respeltEntity,
  twoRoles,
} from "./acl-list.ts";

const bucketOf = (fields: Fields) => bucketObject(fields.required("bucket"));
const aclBinding = (on: string, [role, member]: Grant) =>
  binding(on, isAclRole(role) ? LEGACY_ROLES[role] : role, member);
const objectAclScope = (on: string) => ({ kind: "default-object-acl", place: GOOGLE, on, item: [] }) as const;
const objectAclEntry = (on: string, [role, member]: Grant) => entryIn(objectAclScope(on), [member], role);
const ownersEntry = (on: string) => aclBinding(on, ["OWNER", OWNERS]);

/** The bindings that an ACL is a view of: all of them, or one member's. */
function aclScopes(on: string, ...member: string[]) {
  return Object.values(LEGACY_ROLES).map(
    (role) => ({ kind: "bucket-binding", place: GOOGLE, on, item: [role, "", ...member] }) as const,
  );
}

function listMismatch(fields: Fields, listed: readonly Grant[]): Claim["perpetualDiff"] {
  return twoRoles(listed) ?? respeltEntity(listedPairs(fields).map(([, entity]) => entity));
}

function predefinedClaims(fields: Fields, on: string, name: string): Claim[] {
  const expanded: readonly Grant[] | undefined = hasSymbol(name) ? [[name, name]] : predefinedGrants(name);
  if (!expanded) {
    fields.refuse("predefined_acl", `is ${code(name)}, which buckets do not take`, USE_A_PREDEFINED_ACL);
    return [];
  }
  const wants = expanded.map((grant) => aclBinding(on, grant));
  return [
    {
      field: "predefined_acl",
      wants,
      owns: aclScopes(on),
      spares: [ownersEntry(on)],
      writeOnly: true,
      onDelete: "nothing",
    },
  ];
}

function roleEntityClaims(fields: Fields, on: string, listed: readonly Grant[]): Claim[] {
  if (listed.length === 0) {
    // The provider's care for the project's teams is in its comparison of two lists, which an empty one bypasses.
    const isEmptied = fields.texts("role_entity")?.length === 0;
    return isEmptied ? [{ field: "role_entity", wants: [], spares: [ownersEntry(on)], clearsOnce: true }] : [];
  }
  const isOld = fields.providerOlderThan(KEEPS_PROJECT_DEFAULTS_SINCE);
  const defaults = defaultBindings(on, false);
  const entries = listed.map((grant) => aclBinding(on, grant));
  const common = {
    field: "role_entity",
    // The project's owners are implicit: Google adds them back, so listing them or not is the same.
    wants: [ownersEntry(on), ...entries],
    staysWhenOmitted: true,
    onDelete: { keeps: isOld ? [ownersEntry(on)] : defaults },
  } as const;
  const hasKnownLength = !hasSymbol(listed.map(([role]) => role));
  return [
    {
      ...common,
      owns: aclScopes(on),
      addsFirst: true,
      perpetualDiff: listMismatch(fields, listed),
      ...(isOld
        ? { comparison: hasKnownLength ? comparisonByPosition(on, entries) : undefined }
        : { spares: defaults, sparesAlso: isTeamsDefaultRole }),
    },
    // Writing an entry replaces that entity's role at once, even a project default's.
    { ...common, owns: listed.flatMap(([, member]) => aclScopes(on, member)) },
  ];
}

function defaultAclClaims(fields: Fields, on: string): Claim[] {
  const name = fields.text("default_acl");
  if (!name) return [];
  const expanded = predefinedObjectGrants(name);
  if (!expanded) {
    fields.refuse("default_acl", `is ${code(name)}, which is no predefined ACL`, USE_A_PREDEFINED_ACL);
    return [];
  }
  const wants = expanded.map((grant) => objectAclEntry(on, grant));
  return [
    {
      ...exclusive("default_acl", objectAclScope(on), wants),
      writeOnly: true,
      staysWhenOmitted: true,
      onDelete: "nothing",
      skippedWith: {
        field: fields.spell("role_entity"),
        reason: `An update of ${code(fields.spell("role_entity"))} ends before it writes ${code(fields.spell("default_acl"))}, and the provider never reads that back`,
        fix: "Edit the two in separate changes, and apply each.",
      },
    },
  ];
}

function accessControlType(claim: (on: string, grant: Grant) => Omit<Claim, "field">): TerraformType {
  return {
    edits: replacedBy("bucket", "entity"),
    grantsFirst: true,
    claims: (fields) =>
      grants(fields, "entity", [[fields.required("role"), fields.required("entity")]]).map((grant) => ({
        field: "entity",
        perpetualDiff: respeltEntity([fields.required("entity")]),
        ...claim(bucketOf(fields), grant),
      })),
  };
}

const FIXED_SETTINGS = {
  enable_object_retention: defaultsTo("false"),
  hierarchical_namespace: inBlock({ enabled: defaultsTo("false") }),
  custom_placement_config: inBlock({
    data_locations: differs((fields, field) => fields.texts(field)?.map(lowerCase).sort()),
  }),
  retention_policy: inBlock({
    is_locked: (before, after, field) => before.mayBeSet(field) && defaultsTo("false")(before, after, field),
  }),
};

export const STORAGE_TERRAFORM_TYPES = {
  google_storage_bucket: withFixedSettings(
    {
      basis: "observed",
      attributes: { id: "{name}", url: "gs://{name}", self_link: "https://www.googleapis.com/storage/v1/b/{name}" },
      hasDataSource: true,
      accessFields: ["name", "project", "location", "uniform_bucket_level_access", "public_access_prevention"],
      blocks: ["hierarchical_namespace", "custom_placement_config", "retention_policy"],
      fieldTypes: { uniform_bucket_level_access: "bool" },
      edits: replacedBy("name", "project", "location"),
      claims(fields) {
        const on = bucketObject(fields.required("name"));
        const setting = (field: string, name: BucketSetting, whenOn: string): Claim[] => {
          const text = fields.text(field);
          if (text === undefined) return [];
          const wants = text === whenOn || hasSymbol(text) ? [bucketSetting(on, name, text === whenOn || text)] : [];
          return [{ ...exclusive(field, bucketSetting(on, name), wants), staysWhenOmitted: true }];
        };
        return [
          { field: "name", wants: [bucketEntry(on)] },
          ...setting("uniform_bucket_level_access", "uniformAccess", "true"),
          ...setting("public_access_prevention", "publicAccessPrevention", "enforced"),
        ];
      },
    },
    FIXED_SETTINGS,
  ),

  google_storage_bucket_acl: {
    basis: "observed",
    edits: replacedBy("bucket", "predefined_acl"),
    grantsFirst: true,
    claims(fields) {
      const on = bucketOf(fields);
      const predefined = predefinedName(fields);
      const listed = listedGrants(fields);
      if (predefined && listed.length > 0 && !isSymbol(fields.raw("role_entity"))) {
        fields.refuse(
          "predefined_acl",
          `is set together with ${code(fields.spell("role_entity"))}`,
          "Keep one of the two.",
        );
      }
      return [
        ...(predefined ? predefinedClaims(fields, on, predefined) : []),
        ...(predefined ? [] : roleEntityClaims(fields, on, listed)),
        ...defaultAclClaims(fields, on),
      ];
    },
  },

  google_storage_bucket_access_control: {
    basis: "observed",
    ...accessControlType((on, grant) => ({
      wants: [aclBinding(on, grant)],
      owns: aclScopes(on, grant[1]),
      spares: [ownersEntry(on)],
      onDelete: { keeps: [ownersEntry(on)] },
    })),
  },

  google_storage_default_object_acl: {
    basis: "observed",
    edits: replacedBy("bucket"),
    grantsFirst: true,
    claims(fields) {
      const on = bucketOf(fields);
      const listed = listedGrants(fields);
      const wants = [...new Map(listed.map((grant) => [grant[1], objectAclEntry(on, grant)])).values()];
      const claim = exclusive("role_entity", objectAclScope(on), wants);
      // Creation sends the whole ACL, so without a list it empties it.
      const unset = fields.has("role_entity") ? undefined : true;
      return [{ ...claim, perpetualDiff: listMismatch(fields, listed), staysWhenOmitted: true, unset }];
    },
  },

  google_storage_default_object_access_control: {
    ...accessControlType((on, grant) => ({ wants: [objectAclEntry(on, grant)] })),
    // No field forces a replacement, so the provider writes the new entry and never deletes the old one.
    edits: { bucket: "leaked", entity: "leaked" },
  },
  google_storage_bucket_iam_policy: googleIamType("storage_bucket", "policy"),
  google_storage_bucket_iam_binding: googleIamType("storage_bucket", "binding"),
  google_storage_bucket_iam_member: googleIamType("storage_bucket", "member"),
} satisfies Record<string, TerraformType>;
