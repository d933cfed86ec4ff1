import { STS } from "@aws-sdk/client-sts";
import { expect, test } from "vitest";
import { dnsSuffixOf, partitionOf } from "../../../src/core/places.ts";
import { allowing, contrib, encoded, tf, tfRole, trusting } from "../../support/manifests.ts";
import { ACCOUNT, plan, raised } from "../../support/plan.ts";

const REGIONS = [
  ["eu-west-1", "aws"],
  ["mx-central-1", "aws"],
  ["cn-northwest-1", "aws-cn"],
  ["us-gov-west-1", "aws-us-gov"],
  ["eusc-de-east-1", "aws-eusc"],
  ["us-iso-east-1", "aws-iso"],
  ["us-isob-east-1", "aws-iso-b"],
  ["eu-isoe-west-1", "aws-iso-e"],
  ["us-isof-south-1", "aws-iso-f"],
];

test.each(REGIONS)("%s is in %s, with the DNS suffix that the SDK uses", (Region, partition) => {
  expect(partitionOf(Region)).toBe(partition);
  const { url } = new STS({ region: Region }).config.endpointProvider({ Region, UseFIPS: false, UseDualStack: false });
  expect(url.host).toBe(`sts.${Region}.${dnsSuffixOf(partition)}`);
});

test.each([
  ["eusc-de-east-1", "logs", "aws-eusc amazonaws.eu eu.amazonaws logs.amazonaws.com b.s3.amazonaws.eu"],
  ["us-iso-east-1", "logs", "aws-iso c2s.ic.gov gov.ic.c2s logs.c2s.ic.gov b.s3.c2s.ic.gov"],
  ["cn-north-1", "s3", "aws-cn amazonaws.com.cn cn.com.amazonaws s3.amazonaws.com b.s3.amazonaws.com.cn"],
  ["us-east-1", "logs", "aws amazonaws.com com.amazonaws logs.amazonaws.com b.s3.amazonaws.com"],
])("the provider's attributes follow the partition of %s", async (region, service, expected) => {
  const head = `
    data "aws_partition" "p" {}
    data "aws_service_principal" "s" { service_name = "${service}" }
    data "aws_s3_bucket" "b" { bucket = "b" }
    locals { p = data.aws_partition.p }
    ${tfRole("app", {
      description: {
        expression:
          'join(" ", [local.p.partition, local.p.dns_suffix, local.p.reverse_dns_prefix, data.aws_service_principal.s.name, data.aws_s3_bucket.b.bucket_domain_name])',
      },
    })}`;
  const { operations } = await plan("", head, { overrides: { region } });
  expect(JSON.stringify(operations)).toContain(`"${expected}"`);
});

test.each([
  ["arn:aws-eusc:*", ["warning administrator"]],
  ["arn:aws-eusc:s3:::*", []],
])("every action on %s raises %j", async (Resource, expected) => {
  const document = { ...allowing(), Statement: [{ Effect: "Allow", Action: "*", Resource }] };
  const policy = tf("aws_iam_role_policy", "all", { name: "all", role: "app", policy: encoded(document) });
  const planned = await plan(tfRole("app"), tfRole("app") + policy, { overrides: { region: "eusc-de-east-1" } });
  expect(raised(planned)).toEqual(expected);
});

test("advice spells an ARN in the account's partition", async () => {
  const head = contrib("Role", "app", { assumeRolePolicyDocument: JSON.stringify(trusting({ AWS: ACCOUNT })) });
  const { findings } = await plan("", head, { overrides: { region: "us-isob-east-1" } });
  expect(JSON.stringify(findings)).toContain(`arn:aws-iso-b:iam::${ACCOUNT}:root`);
});
