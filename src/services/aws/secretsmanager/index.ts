/** The resource policies of secrets. A secret's value is never read. */
import type { SecretsManager } from "@aws-sdk/client-secrets-manager";
import { splitObject } from "../../../core/entry.ts";
import type { Json } from "../../../core/json.ts";
import type { ReferenceTarget } from "../../../core/resource-type.ts";
import { symbol } from "../../../core/symbol.ts";
import { formatArn, parseArn } from "../../../policy/arn.ts";
import { parsePolicy } from "../../../policy/document.ts";
import { allPages } from "../../connection/requests.ts";
import { regionalArn, type TerraformType } from "../../dialects/terraform-schema.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import { unless } from "../../failure.ts";
import type { Service } from "../../service.ts";
import { resourcePolicy } from "../resource-policy/index.ts";
import { EXEMPT_ACTOR } from "../resource-policy/lockout.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "secret-policy": true;
  }
}

const SECRET_NAME = /^[\w/+=.@-]{1,512}$/;
/** AWS ends a secret's ARN with six random characters. Until the secret exists, they are a symbol. */
const RANDOM_SUFFIX = /-([A-Za-z0-9]{6}|\uFDD0[^\uFDD0]*\uFDD1)$/;
/** The second is the answer for a secret that is waiting to be deleted. */
const NO_SECRET = ["ResourceNotFound", "InvalidRequest"];

const nameInArn = (resource: string) => resource.replace(/^secret:/, "").replace(RANDOM_SUFFIX, "");

function secretName(arn: string): string {
  const resource = parseArn(arn)?.resource;
  return resource ? nameInArn(resource) : arn;
}

/** Only the name in the ARN is ever used, so the name stands in for it. */
const SECRET_ARN: ReferenceTarget = {
  kind: "Secret",
  attribute: "arn",
  value: (secret) => secret.field("name") ?? secret.externalName(),
};

function allowsAnyone(document: Json): boolean {
  return parsePolicy(document).statements.some(
    ({ effect, principals, conditions }) =>
      effect === "Allow" && conditions.length === 0 && principals?.AWS?.includes("*"),
  );
}

const policies = resourcePolicy<SecretsManager, "getResourcePolicy" | "listSecrets">({
  id: "secretsmanager",
  kind: "secret-policy",
  objectType: "secret",
  noun: "secret",
  policyName: "the resource policy",
  place: "region",
  form: { needsResource: false, needsArns: false },
  maxSize: 20_480,
  actsOnObject: ({ templates }) => templates.some((template) => template.includes(":secret:")),
  nameInArn,
  export: "not exported",

  lockout: {
    arn({ on }, where) {
      const resource = `secret:${splitObject(on)[1]}-${symbol("suffix", on)}`;
      return formatArn({ ...where, service: "secretsmanager", resource });
    },
    write: "secretsmanager:PutResourcePolicy",
    read: ["secretsmanager:GetResourcePolicy"],
    remove: "secretsmanager:DeleteResourcePolicy",
    refresh: ({ resource }) => (resource.type === "aws_secretsmanager_secret" ? ["secretsmanager:DescribeSecret"] : []),
    needsAllow: false,
    recovery: `Only a principal that the deny spares, or AWS Support, can undo that. ${EXEMPT_ACTOR}, or deny only \`secretsmanager:GetSecretValue\`.`,
  },

  reader: {
    prefix: "secretsmanager",
    calls: ["getResourcePolicy", "listSecrets"],
    client: async (settings) => new (await import("@aws-sdk/client-secrets-manager")).SecretsManager(settings),
    async list(api) {
      const pages = await allPages(
        (NextToken) => api.listSecrets({ NextToken, MaxResults: 100 }),
        (page) => page.NextToken,
      );
      return pages.flatMap(({ SecretList = [] }) => SecretList.map(({ Name = "" }) => Name));
    },
    async policy(api, SecretId) {
      if (!SECRET_NAME.test(SecretId)) return undefined;
      return (await unless(NO_SECRET, api.getResourcePolicy({ SecretId })))?.ResourcePolicy;
    },
  },

  types({ policyResource, parentResource }) {
    const document = { field: "policy", isStoredAsWritten: true } as const;
    const attached = policyResource({
      ...document,
      namedBy: ["secret_arn"],
      name: (fields) => secretName(fields.required("secret_arn")),
    });
    const policy: TerraformType = {
      ...attached,
      fieldTypes: { block_public_policy: "bool" },
      claims(fields) {
        if (fields.flag("block_public_policy") && allowsAnyone(fields.document("policy"))) {
          const fix = "Name the principals, or add a condition such as one on `aws:PrincipalOrgID`.";
          fields.refuse("policy", "allows anyone, which `block_public_policy` refuses", fix);
        }
        return attached.claims(fields);
      },
    };
    const parent = { namedBy: ["name"], contents: "its value" };
    // Upjet's Secret has no `policy`. With no `name`, it is known only by its external name, which is its ARN.
    const upjetSecret = parentResource({
      ...parent,
      name: (fields) => fields.text("name") || secretName(fields.required("id")),
    });
    return {
      terraform: {
        aws_secretsmanager_secret_policy: { basis: "observed", ...policy, attributes: { id: "{secret_arn}" } },
        aws_secretsmanager_secret: {
          basis: "observed",
          ...parentResource({ ...parent, ...document, emptyValue: "{}", name: (fields) => fields.required("name") }),
          attributes: { id: "{arn}", arn: regionalArn("secretsmanager", "secret:{name}-{#}") },
          hasDataSource: true,
          generatedField: "name",
          nameFromImportId: secretName,
        },
      },
      upjet: upjetGroup("secretsmanager", "aws", {
        Secret: { terraform: upjetSecret, externalName: "id", cloudAssignsId: true },
        SecretPolicy: { terraform: policy, references: { secretArn: SECRET_ARN } },
      }),
    };
  },
});

export const secretsManager: Service = {
  ...policies,
  checks: {
    ...policies.checks,
    isExposureBlocked(context, policy) {
      const { block_public_policy, blockPublicPolicy } = context.declarer(policy)?.resource.fields ?? {};
      return (block_public_policy ?? blockPublicPolicy) === true && allowsAnyone(policy.value);
    },
    emptyValues: { policy: { value: "{}", text: 'policy = "{}"' } },
  },
};
