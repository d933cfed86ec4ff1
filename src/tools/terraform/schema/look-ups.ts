import { asList, isObject, type Json, stableJson } from "../../../core/json.ts";
import { dnsSuffixOf } from "../../../core/places.ts";
import { hasSymbol, symbol } from "../../../core/symbol.ts";
import type { Value } from "../../../hcl/value.ts";
import { formatArn, parseArn, shortName, UNKNOWN_PATH } from "../../../policy/arn.ts";
import type { Subject } from "./attributes.ts";
import { policyDocument } from "./policy-document.ts";

type LookUp = (source: Subject) => Value | undefined;

/** A look-up by name fails if two policies have it, so one with a name of AWS's own can only find AWS's own. */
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

/** By partition, the services whose principal ends in its DNS suffix. All others end in `amazonaws.com` everywhere. */
const LOCAL_SERVICE_PRINCIPALS: Readonly<Record<string, readonly string[]>> = {
  "aws-cn": ["codedeploy", "elasticmapreduce", "logs"],
  "aws-iso": ["cloudhsm", "config", "logs", "workspaces"],
  "aws-iso-b": ["dms", "logs"],
};

function servicePrincipalSuffix(source: Subject): string {
  const partition = source.place("partition");
  const isLocal = LOCAL_SERVICE_PRINCIPALS[partition]?.includes(source.text("service_name"));
  return dnsSuffixOf(isLocal ? partition : "aws");
}

const fromArn =
  (part: (arn: string) => string | undefined): LookUp =>
  (source) => {
    const arn = source.given("arn");
    return typeof arn === "string" && parseArn(arn) ? part(arn) : undefined;
  };
const arnPart = (part: "partition" | "service" | "region" | "account" | "resource") =>
  fromArn((arn) => parseArn(arn)?.[part]);
const document =
  (indent: number): LookUp =>
  (source) =>
    JSON.stringify(policyDocument(source.arguments()), null, indent);

/** The attributes of data sources that take more than a template. Undefined leaves one to the templates. */
const LOOK_UPS = new Map<string, LookUp>(
  Object.entries<LookUp>({
    "aws_iam_policy_document.json": document(2),
    "aws_iam_policy_document.minified_json": document(0),
    "google_iam_policy.policy_data": (source) => googlePolicy(source.given("binding"), source.given("audit_config")),
    "aws_caller_identity.arn": callerArn,
    "aws_caller_identity.user_id": (source) => ofCaller(source, "user_id"),
    "aws_iam_session_context.issuer_arn": issuer,
    "aws_iam_session_context.issuer_name": (source) =>
      parseArn(issuer(source)) ? shortName(issuer(source)) : undefined,
    "aws_partition.dns_suffix": (source) => dnsSuffixOf(source.place("partition")),
    "aws_partition.reverse_dns_prefix": (source) =>
      dnsSuffixOf(source.place("partition")).split(".").reverse().join("."),
    "aws_service_principal.suffix": servicePrincipalSuffix,
    "aws_region.region": (source) => source.given("name")?.toString(),
    "aws_iam_role.arn": (source) => principalArn(source, "role", source.text("name")),
    "aws_iam_user.arn": (source) => principalArn(source, "user", source.text("user_name")),
    "aws_iam_group.arn": (source) => principalArn(source, "group", source.text("group_name")),
    "aws_iam_policy.arn": policyArn,
    "aws_iam_policy.name": fromArn(shortName),
    "aws_iam_openid_connect_provider.url": fromArn((arn) => arn.split(":oidc-provider/")[1]),
    "aws_arn.partition": arnPart("partition"),
    "aws_arn.service": arnPart("service"),
    "aws_arn.region": arnPart("region"),
    "aws_arn.account": arnPart("account"),
    "aws_arn.resource": arnPart("resource"),
    "google_service_account.email": serviceAccountEmail,
    "local_file.content": (source) =>
      source.call("fileexists(name) ? file(name) : null", { name: source.text("filename") }) ?? undefined,
    "template_file.rendered": (source) =>
      source.call("templatestring(it.template, it.vars)", { it: { vars: {}, ...source.arguments() } }),
  }),
);

export function lookedUp(source: Subject, attribute: string): Value | undefined {
  return LOOK_UPS.get(`${source.type}.${attribute}`)?.(source);
}

function ofCaller(source: Subject, attribute: string): string {
  return symbol(`data.aws_caller_identity.${attribute}`, [source.place("account"), source.awsActor()]);
}

/** A role calls as one of its sessions, whose ARN has no path. */
function callerArn(source: Subject): string {
  const actor = parseArn(source.awsActor() ?? "");
  if (!actor) return ofCaller(source, "arn");
  if (!actor.resource.startsWith("role/")) return formatArn(actor);
  const resource = `assumed-role/${shortName(formatArn(actor))}/${ofCaller(source, "session")}`;
  return formatArn({ ...actor, service: "sts", resource });
}

function issuer(source: Subject): string {
  const arn = source.text("arn");
  if (arn === callerArn(source)) return source.awsActor() ?? ofCaller(source, "issuer_arn");
  if (parseArn(arn)?.service === "iam") return arn;
  return source.unknown("issuer_arn");
}

/** A name does not tell the path, unless it is the actor's. */
function principalArn(source: Subject, kind: string, name: string): string {
  const start = `arn:${source.place("partition")}:iam::${source.place("account")}:${kind}/`;
  const actor = source.awsActor();
  return actor?.startsWith(start) && shortName(actor) === name
    ? actor
    : `${start}${symbol(UNKNOWN_PATH, [start, name])}${name}`;
}

function policyArn(source: Subject): string | undefined {
  const name = source.given("name");
  if (typeof name !== "string" || source.given("arn")) return undefined;
  const start = `arn:${source.place("partition")}:iam::`;
  const path = AWS_POLICY_PATHS.find(([names]) => names.test(name))?.[1];
  if (path) return `${start}aws:policy${path}${name}`;
  const inputs = [source.place("account"), name];
  return `${start}${symbol("owner", inputs)}:policy/${symbol(UNKNOWN_PATH, inputs)}${name}`;
}

function serviceAccountEmail(source: Subject): string | undefined {
  const id = source.text("account_id").replace(/^projects\/[^/]*\/serviceAccounts\//, "");
  if (id.includes("@")) return id;
  return hasSymbol(id) ? undefined : `${id}@${source.place("googleProject")}.iam.gserviceaccount.com`;
}

/** Bindings of unknown number stay one symbol among the others. */
function googlePolicy(blocks: Json | undefined, auditConfigs: Json | undefined): string {
  const bindings = asList(blocks).map((binding) => {
    if (!isObject(binding)) return binding;
    const [condition] = asList(binding.condition);
    return { role: binding.role, members: [...new Set(asList(binding.members))].sort(), condition };
  });
  return stableJson({ auditConfigs, bindings: bindings.length > 0 ? bindings : undefined });
}
