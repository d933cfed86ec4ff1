import { externalNameOf } from "../../dialects/crossplane.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import type { ServiceTypes } from "../../service-types.ts";
import { PROJECT_ID } from "../iam/resource-types.ts";
import { STORAGE_TERRAFORM_TYPES as terraform } from "./terraform.ts";

const references = { bucket: externalNameOf("Bucket") };

export const STORAGE_TYPES: ServiceTypes = {
  terraform,
  dataSources: {
    google_storage_project_service_account: {
      attributes: {
        email_address: "service-{project_number}@gs-project-accounts.iam.gserviceaccount.com",
        member: "serviceAccount:{email_address}",
      },
    },
  },
  upjet: upjetGroup("storage", "gcp", {
    Bucket: { terraform: terraform.google_storage_bucket, externalName: "name", references: { project: PROJECT_ID } },
    BucketACL: { terraform: terraform.google_storage_bucket_acl, references },
    BucketAccessControl: { terraform: terraform.google_storage_bucket_access_control, references },
    BucketIAMMember: { terraform: terraform.google_storage_bucket_iam_member, references },
    BucketIAMPolicy: { terraform: terraform.google_storage_bucket_iam_policy, references },
    DefaultObjectACL: { terraform: terraform.google_storage_default_object_acl, references },
    DefaultObjectAccessControl: { terraform: terraform.google_storage_default_object_access_control, references },
  }),
};
