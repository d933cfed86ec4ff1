import { symbol, withFacts } from "../../../../core/symbol.ts";
import { formatArn, parseArn, shortName, unknownPath } from "../../../../policy/arn.ts";
import type { AttributeFunction, TerraformInstance, TerraformSchema } from "../../../dialects/terraform-schema.ts";
import { policyDocument } from "./policy-document.ts";

const iamArn = (resource: string) => `arn:{partition}:iam::{account}:${resource}`;

/** The attributes of an IAM object that has a name and a path. */
export const pathAttributes = (type: string) => ({ id: "{name}", path: "/", arn: iamArn(`${type}{path}{name}`) });

export const OIDC_PROVIDER_ATTRIBUTES = { id: "{arn}", arn: iamArn("oidc-provider/{url}") };

/** IAM drops the scheme, and the provider stores what IAM returns. */
export function urlWithoutScheme(instance: TerraformInstance): string | undefined {
  const url = instance.given("url");
  return typeof url === "string" ? url.replace(/^https:\/\//, "") : undefined;
}

/** The paths of well-known AWS-managed policies. A look-up fails if two policies share the name, so it finds AWS's. */
const AWS_POLICY_PATHS: readonly (readonly [RegExp, string])[] = [
  [
    /^(AdministratorAccess|ReadOnlyAccess|PowerUserAccess|SecurityAudit|IAM(FullAccess|ReadOnlyAccess|UserChangePassword))$/,
    "/",
  ],
  [/^Amazon(S3|EC2|DynamoDB|SQS|SNS|RDS|VPC|Route53)(Full|ReadOnly)Access$/, "/"],
  [/^(AmazonSSMManagedInstanceCore|CloudWatchAgentServerPolicy|AmazonEC2ContainerRegistry(ReadOnly|PowerUser))$/, "/"],
  [/^AmazonEKS(ClusterPolicy|WorkerNodePolicy|_CNI_Policy)$/, "/"],
  [/^(Billing|ViewOnlyAccess|SupportUser|DataScientist|(System|Network|Database)Administrator)$/, "/job-function/"],
  [
    /^(AWSLambda(Basic|VPCAccess)ExecutionRole|AmazonECSTaskExecutionRolePolicy|AmazonEBSCSIDriverPolicy)$/,
    "/service-role/",
  ],
];

const fromArn =
  (part: (arn: string) => string | undefined): AttributeFunction =>
  (source) => {
    const arn = source.given("arn");
    return typeof arn === "string" && parseArn(arn) ? part(arn) : undefined;
  };
const document =
  (indent: number): AttributeFunction =>
  (source) =>
    JSON.stringify(policyDocument(source.arguments()), null, indent);

function ofCaller(source: TerraformInstance, attribute: string): string {
  const token = symbol(`data.aws_caller_identity.${attribute}`, [source.place("account"), source.awsActor()]);
  return withFacts(
    token,
    attribute === "issuer_arn" ? { caller: "role", isSessionIssuer: true } : { caller: "session" },
  );
}

/** A role calls as one of its sessions, whose ARN has no path. */
function callerArn(source: TerraformInstance): string {
  const actor = parseArn(source.awsActor() ?? "");
  if (!actor) return ofCaller(source, "arn");
  if (!actor.resource.startsWith("role/")) return formatArn(actor);
  const resource = `assumed-role/${shortName(formatArn(actor))}/${ofCaller(source, "session")}`;
  return formatArn({ ...actor, service: "sts", resource });
}

function issuer(source: TerraformInstance): string {
  const arn = source.text("arn");
  if (arn === callerArn(source)) return source.awsActor() ?? ofCaller(source, "issuer_arn");
  if (parseArn(arn)?.service === "iam") return arn;
  return withFacts(source.unknown("issuer_arn"), { isSessionIssuer: true });
}

/** A name does not tell the path, unless it is the actor's. */
function principalArn(source: TerraformInstance, kind: string, name: string): string {
  const start = `arn:${source.place("partition")}:iam::${source.place("account")}:${kind}/`;
  const actor = source.awsActor();
  return actor?.startsWith(start) && shortName(actor) === name ? actor : `${start}${unknownPath([start, name])}${name}`;
}

function policyArn(source: TerraformInstance): string | undefined {
  const name = source.given("name");
  if (typeof name !== "string" || source.given("arn")) return undefined;
  const start = `arn:${source.place("partition")}:iam::`;
  const path = AWS_POLICY_PATHS.find(([names]) => names.test(name))?.[1];
  if (path) return `${start}aws:policy${path}${name}`;
  const inputs = [source.place("account"), name];
  return `${start}${symbol("owner", inputs)}:policy/${unknownPath(inputs)}${name}`;
}

export const IAM_RELATED_TYPES: Readonly<Record<string, TerraformSchema>> = {
  aws_iam_saml_provider: { attributes: { id: "{arn}", arn: iamArn("saml-provider/{name}") } },
};

export const IAM_DATA_SOURCES: Readonly<Record<string, TerraformSchema>> = {
  aws_caller_identity: {
    attributes: {
      id: "{account}",
      account_id: "{account}",
      arn: callerArn,
      user_id: (source) => ofCaller(source, "user_id"),
    },
  },
  aws_iam_group: { overrides: { arn: (source) => principalArn(source, "group", source.text("group_name")) } },
  aws_iam_openid_connect_provider: {
    attributes: OIDC_PROVIDER_ATTRIBUTES,
    overrides: {
      url: (source) => fromArn((arn) => arn.split(":oidc-provider/")[1])(source) ?? urlWithoutScheme(source),
    },
  },
  aws_iam_policy: { attributes: { id: "{arn}" }, overrides: { arn: policyArn, name: fromArn(shortName) } },
  aws_iam_policy_document: {
    blocks: ["statement", "principals", "not_principals", "condition"],
    overrides: { json: document(2), minified_json: document(0) },
  },
  aws_iam_role: {
    attributes: { id: "{name}" },
    overrides: { arn: (source) => principalArn(source, "role", source.text("name")) },
  },
  aws_iam_session_context: {
    overrides: {
      issuer_arn: issuer,
      issuer_name: (source) => (parseArn(issuer(source)) ? shortName(issuer(source)) : undefined),
    },
  },
  aws_iam_user: { overrides: { arn: (source) => principalArn(source, "user", source.text("user_name")) } },
};
