/** The access policies of AWS Backup vaults. */

import type { Backup } from "@aws-sdk/client-backup";
import { splitObject } from "../../../core/entry.ts";
import { formatArn } from "../../../policy/arn.ts";
import { allPages } from "../../connection/requests.ts";
import { externalNameOf } from "../../dialects/crossplane.ts";
import { keptWhenOmitted } from "../../dialects/fixed-settings.ts";
import { regionalArn } from "../../dialects/terraform-schema.ts";
import { onlyParent, upjetGroup } from "../../dialects/upjet.ts";
import { hasCode, unless } from "../../failure.ts";
import type { Calls } from "../calls.ts";
import { resourcePolicy } from "../resource-policy/index.ts";
import { EXEMPT_ACTOR } from "../resource-policy/lockout.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "vault-policy": true;
  }
}

const VAULT_NAME = /^[\w-]{2,50}$|^aws\/efs\/automatic-backup-vault$/;

async function listVaults(api: Calls<Backup, "listBackupVaults">): Promise<string[]> {
  const pages = await allPages(
    (NextToken) => api.listBackupVaults({ NextToken, MaxResults: 1000 }),
    (page) => page.NextToken,
  );
  return pages.flatMap(({ BackupVaultList = [] }) =>
    BackupVaultList.map(({ BackupVaultName = "" }) => BackupVaultName),
  );
}

export const backup = resourcePolicy<Backup, "getBackupVaultAccessPolicy" | "listBackupVaults">({
  id: "backup",
  kind: "vault-policy",
  objectType: "backup-vault",
  noun: "backup vault",
  policyName: "the access policy",
  place: "region",
  form: { needsResource: false, needsArns: true },
  maxSize: 20_480,
  export: "not exported",

  lockout: {
    arn: ({ on }, where) => formatArn({ ...where, service: "backup", resource: `backup-vault:${splitObject(on)[1]}` }),
    write: "backup:PutBackupVaultAccessPolicy",
    read: ["backup:GetBackupVaultAccessPolicy"],
    remove: "backup:DeleteBackupVaultAccessPolicy",
    needsAllow: false,
    recovery: `Only a principal that the deny spares, or AWS Support, can undo that. ${EXEMPT_ACTOR}, or deny only actions on recovery points.`,
  },

  reader: {
    prefix: "backup",
    calls: ["getBackupVaultAccessPolicy", "listBackupVaults"],
    client: async (settings) => new (await import("@aws-sdk/client-backup")).Backup(settings),
    list: listVaults,
    async policy(api, BackupVaultName) {
      if (!VAULT_NAME.test(BackupVaultName)) return undefined;
      try {
        return (await unless(["ResourceNotFound"], api.getBackupVaultAccessPolicy({ BackupVaultName })))?.Policy;
      } catch (error) {
        // A vault that does not exist is answered with a denial.
        if (hasCode(error, "AccessDenied") && !(await listVaults(api)).includes(BackupVaultName)) return undefined;
        throw error;
      }
    },
  },

  types({ policyResource, parentResource }) {
    const policy = policyResource({
      field: "policy",
      namedBy: ["backup_vault_name"],
      name: (fields) => fields.required("backup_vault_name"),
      isStoredAsWritten: true,
    });
    const vault = parentResource({
      namedBy: ["name"],
      name: (fields) => fields.required("name"),
      contents: "its recovery points",
      fixed: { kms_key_arn: keptWhenOmitted() },
    });
    return {
      terraform: {
        aws_backup_vault_policy: { ...policy, attributes: { id: "{backup_vault_name}" } },
        aws_backup_vault: {
          ...vault,
          attributes: { id: "{name}", arn: regionalArn("backup", "backup-vault:{name}") },
          hasDataSource: true,
        },
      },
      upjet: upjetGroup("backup", "aws", {
        Vault: onlyParent(vault, "name"),
        VaultPolicy: { terraform: policy, references: { backupVaultName: externalNameOf("Vault") } },
      }),
    };
  },
});
