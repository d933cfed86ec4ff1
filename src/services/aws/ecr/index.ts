/** The policies of ECR repositories, and the one of a region's registry. */

import type { ECR } from "@aws-sdk/client-ecr";
import { splitObject } from "../../../core/entry.ts";
import { formatArn } from "../../../policy/arn.ts";
import { allPages } from "../../connection/requests.ts";
import { externalNameOf } from "../../dialects/crossplane.ts";
import { defaultsTo, inBlock, keptWhenOmitted } from "../../dialects/fixed-settings.ts";
import { regionalArn } from "../../dialects/terraform-schema.ts";
import { onlyParent, upjetGroup } from "../../dialects/upjet.ts";
import { unless } from "../../failure.ts";
import type { ClientSettings } from "../live.ts";
import { resourcePolicy } from "../resource-policy/index.ts";
import { EXEMPT_ACTOR } from "../resource-policy/lockout.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "repository-policy": true;
    "registry-policy": true;
  }
}

const NO_POLICY = ["RepositoryNotFound", "RepositoryPolicyNotFound", "InvalidParameter"];

const client = async (settings: ClientSettings) => new (await import("@aws-sdk/client-ecr")).ECR(settings);

export const ecr = resourcePolicy<ECR, "describeRepositories" | "getRepositoryPolicy">({
  id: "ecr",
  kind: "repository-policy",
  objectType: "repository",
  noun: "ECR repository",
  policyName: "the repository policy",
  place: "region",
  form: { needsResource: false, needsArns: false },
  maxSize: 10_240,
  actsOnObject: ({ templates }) => templates.some((template) => template.includes(":repository/")),
  nameInArn: (resource) => splitObject(resource)[1],
  export: "not exported",

  lockout: {
    arn: ({ on }, where) => formatArn({ ...where, service: "ecr", resource: `repository/${splitObject(on)[1]}` }),
    write: "ecr:SetRepositoryPolicy",
    read: ["ecr:GetRepositoryPolicy"],
    remove: "ecr:DeleteRepositoryPolicy",
    needsAllow: false,
    recovery: `ECR refuses such a policy unless it is forced, which Terraform never does. ${EXEMPT_ACTOR}, or deny only actions on images.`,
  },

  reader: {
    prefix: "ecr",
    calls: ["describeRepositories", "getRepositoryPolicy"],
    client,
    async list(api) {
      const pages = await allPages(
        (nextToken) => api.describeRepositories({ nextToken, maxResults: 1000 }),
        (page) => page.nextToken,
      );
      return pages.flatMap(({ repositories = [] }) => repositories.map(({ repositoryName = "" }) => repositoryName));
    },
    policy: async (api, repositoryName) =>
      (await unless(NO_POLICY, api.getRepositoryPolicy({ repositoryName })))?.policyText,
  },

  types({ policyResource, parentResource }) {
    const policy = policyResource({
      field: "policy",
      namedBy: ["repository"],
      name: (fields) => fields.required("repository"),
      isStoredAsWritten: true,
    });
    const repository = parentResource({
      namedBy: ["name"],
      name: (fields) => fields.required("name"),
      contents: "its images",
      fixed: {
        encryption_configuration: inBlock({ encryption_type: defaultsTo("AES256"), kms_key: keptWhenOmitted() }),
      },
    });
    return {
      terraform: {
        aws_ecr_repository_policy: { basis: "observed", ...policy, attributes: { id: "{repository}" } },
        aws_ecr_repository: {
          basis: "observed",
          ...repository,
          attributes: { id: "{name}", arn: regionalArn("ecr", "repository/{name}"), registry_id: "{account}" },
          blocks: ["encryption_configuration"],
          hasDataSource: true,
        },
      },
      upjet: upjetGroup("ecr", "aws", {
        Repository: onlyParent(repository, "name"),
        RepositoryPolicy: { terraform: policy, references: { repository: externalNameOf("Repository") } },
      }),
    };
  },
});

export const ecrRegistry = resourcePolicy<ECR, "getRegistryPolicy">({
  id: "ecr-registry",
  kind: "registry-policy",
  objectType: "registry",
  noun: "ECR registry",
  policyName: "the registry policy",
  place: "region",
  form: { needsResource: false, needsArns: true },
  maxSize: 10_240,
  export: "not exported",
  lockout: { none: "the actions that manage it take no resource for it to name" },
  reader: {
    prefix: "ecr",
    calls: ["getRegistryPolicy"],
    client,
    list: async () => ["private"],
    policy: async (api) => (await unless(["RegistryPolicyNotFound"], api.getRegistryPolicy({})))?.policyText,
  },
  types({ policyResource }) {
    const policy = policyResource({ field: "policy", namedBy: [], name: () => "private", isStoredAsWritten: true });
    return {
      terraform: { aws_ecr_registry_policy: { ...policy, basis: "observed" } },
      upjet: upjetGroup("ecr", "aws", { RegistryPolicy: { terraform: policy } }),
    };
  },
});
