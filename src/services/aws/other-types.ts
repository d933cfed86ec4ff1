/**
 * Terraform's AWS types that belong to no service in the registry. Policies name their ARNs, and some hold a policy in
 * an optional field. When a service defines one of them, its definition takes precedence, property by property.
 */
import { dnsSuffixOf } from "../../core/places.ts";
import { parseArn } from "../../policy/arn.ts";
import {
  type AttributeFunction,
  regionalArn as arn,
  type TerraformInstance,
  type TerraformSchema,
} from "../dialects/terraform-schema.ts";

const named = (service: string, resource: string) => ({ id: "{name}", arn: arn(service, resource) });
const identifiedByArn = (service: string, resource: string) => ({ id: "{arn}", arn: arn(service, resource) });

const HOLDS_POLICY = { unsupportedFields: ["policy"] };

export const OTHER_AWS_TYPES: Readonly<Record<string, TerraformSchema>> = {
  aws_api_gateway_rest_api: HOLDS_POLICY,
  aws_athena_workgroup: { attributes: named("athena", "workgroup/{name}") },
  aws_cloudfront_distribution: {
    attributes: { id: "{#}", arn: "arn:{partition}:cloudfront::{account}:distribution/{id}" },
  },
  aws_cloudfront_origin_access_identity: {
    attributes: { id: "{#}", iam_arn: "arn:{partition}:iam::cloudfront:user/CloudFront Origin Access Identity {id}" },
  },
  aws_cloudwatch_event_rule: { generatedField: "name" },
  aws_codebuild_project: { attributes: identifiedByArn("codebuild", "project/{name}") },
  aws_codecommit_repository: { attributes: { arn: arn("codecommit", "{repository_name}") } },
  aws_ecs_cluster: { attributes: identifiedByArn("ecs", "cluster/{name}") },
  aws_efs_file_system: { attributes: { id: "fs-{#}", arn: arn("elasticfilesystem", "file-system/{id}") } },
  aws_glacier_vault: { unsupportedFields: ["access_policy"] },
  aws_kinesis_firehose_delivery_stream: {
    attributes: { arn: arn("firehose", "deliverystream/{name}") },
    hasDataSource: true,
  },
  aws_route53_zone: { attributes: { id: "{zone_id}", arn: "arn:{partition}:route53:::hostedzone/{zone_id}" } },
  aws_sfn_state_machine: {
    attributes: identifiedByArn("states", "stateMachine:{name}"),
    generatedField: "name",
    hasDataSource: true,
  },
  aws_transfer_user: HOLDS_POLICY,
  aws_vpc_endpoint: HOLDS_POLICY,
};

/** By partition, the services whose principal ends in its DNS suffix. All others end in `amazonaws.com` everywhere. */
const LOCAL_SERVICE_PRINCIPALS: Readonly<Record<string, readonly string[]>> = {
  "aws-cn": ["codedeploy", "elasticmapreduce", "logs"],
  "aws-iso": ["cloudhsm", "config", "logs", "workspaces"],
  "aws-iso-b": ["dms", "logs"],
};

function servicePrincipalSuffix(source: TerraformInstance): string {
  const partition = source.place("partition");
  const isLocal = LOCAL_SERVICE_PRINCIPALS[partition]?.includes(source.text("service_name"));
  return dnsSuffixOf(isLocal ? partition : "aws");
}

const arnPart =
  (part: "partition" | "service" | "region" | "account" | "resource"): AttributeFunction =>
  (source) => {
    const text = source.given("arn");
    return typeof text === "string" ? parseArn(text)?.[part] : undefined;
  };

export const OTHER_AWS_DATA_SOURCES: Readonly<Record<string, TerraformSchema>> = {
  aws_arn: {
    overrides: {
      partition: arnPart("partition"),
      service: arnPart("service"),
      region: arnPart("region"),
      account: arnPart("account"),
      resource: arnPart("resource"),
    },
  },
  aws_partition: {
    attributes: {
      id: "{partition}",
      partition: "{partition}",
      dns_suffix: "{dns_suffix}",
      reverse_dns_prefix: (source) => dnsSuffixOf(source.place("partition")).split(".").reverse().join("."),
    },
  },
  aws_region: {
    attributes: { id: "{name}", name: "{region}" },
    overrides: { region: (source) => source.given("name")?.toString() },
  },
  aws_service_principal: { attributes: { name: "{service_name}.{suffix}", suffix: servicePrincipalSuffix } },
};
