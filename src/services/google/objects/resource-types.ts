import type { Claim } from "../../../core/claim.ts";
import type { Fields } from "../../../core/fields.ts";
import { GOOGLE } from "../../../core/places.ts";
import type { ReferenceTarget } from "../../../core/resource-type.ts";
import { code } from "../../../core/text.ts";
import { externalNameOf } from "../../dialects/crossplane.ts";
import { entryIn, exclusive, replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import type { ServiceTypes } from "../../service-types.ts";
import { bucketObject } from "../model.ts";
import {
  type Grant,
  grants,
  listedGrants,
  predefinedName,
  predefinedObjectGrants,
  USE_A_PREDEFINED_ACL,
} from "../storage/acl-fields.ts";

function aclScope(fields: Fields) {
  const [on, object] = [bucketObject(fields.required("bucket")), fields.required("object")];
  return { kind: "object-acl", place: GOOGLE, on, item: [object] } as const;
}

function entriesOf(fields: Fields, field: string, listed: readonly Grant[]) {
  if (listed.some(([role]) => role === "WRITER"))
    fields.refuse(field, "gives `WRITER`, which objects do not take", "Use `READER` or `OWNER`.");
  return listed.map(([role, member]) => entryIn(aclScope(fields), [member], role));
}

/** Either field sets the whole ACL. Destroying the resource makes the object `private`. */
function wholeAcl(fields: Fields): Claim {
  const name = predefinedName(fields);
  const field = name ? "predefined_acl" : "role_entity";
  const listed = name ? predefinedObjectGrants(name) : listedGrants(fields);
  if (!listed) fields.refuse(field, `is ${code(name ?? "")}, which is no predefined ACL`, USE_A_PREDEFINED_ACL);
  const claim = exclusive(field, aclScope(fields), entriesOf(fields, field, listed ?? []));
  if (name) return { ...claim, staysWhenOmitted: true, writeOnly: true };
  return { ...claim, staysWhenOmitted: true, unset: fields.has(field) ? undefined : true };
}

const terraform = {
  google_storage_object_acl: {
    edits: replacedBy("bucket", "object"),
    grantsFirst: true,
    claims: (fields) => [wholeAcl(fields)],
  },
  google_storage_object_access_control: {
    // No field forces a replacement, so the provider writes the new entry and never deletes the old one.
    edits: { bucket: "leaked", object: "leaked", entity: "leaked" },
    claims(fields) {
      const listed = grants(fields, "entity", [[fields.required("role"), fields.required("entity")]]);
      return [{ field: "entity", wants: entriesOf(fields, "role", listed) }];
    },
  },
} satisfies Record<string, TerraformType>;

const object: ReferenceTarget = {
  kind: "BucketObject",
  attribute: "name",
  value: (target) => target.field("name") ?? target.externalName(),
};
const references = { bucket: externalNameOf("Bucket"), object };

export const OBJECT_TYPES: ServiceTypes = {
  terraform,
  related: {
    google_storage_bucket_object: {
      attributes: { output_name: "{name}" },
      upload: {
        fields: ["content", "source", "source_md5hash", "detect_md5hash", "content_type", "cache_control", "metadata"],
        file: "source",
        types: Object.keys(terraform),
      },
    },
  },
  upjet: upjetGroup("storage", "gcp", {
    ObjectACL: { terraform: terraform.google_storage_object_acl, references },
    ObjectAccessControl: { terraform: terraform.google_storage_object_access_control, references },
  }),
};
