import { regionalPlace } from "../../../src/core/places.ts";
import { parseArn, shortName } from "../../../src/policy/arn.ts";
import type { Request, Route } from "../http.ts";
import { answering, Refusal, type World } from "../world.ts";
import { iamAccount } from "./iam-account.ts";
import { iamReads } from "./iam-reads.ts";
import { iamWrites } from "./iam-writes.ts";
import { glueCalls, lakeCalls } from "./lakeformation.ts";
import { kmsCalls, s3Calls } from "./read-only.ts";
import { parseQuery, xml } from "./xml.ts";

const SESSION_KEY = "ASIASESSION";
const FAULT_CODES = { 400: "Throttling", 403: "AccessDenied", 429: "TooManyRequestsException" };

function stsCalls(world, caller) {
  return {
    GetCallerIdentity: () => ({ Arn: caller, Account: parseArn(caller).account }),
    AssumeRole({ RoleArn, RoleSessionName, ExternalId }) {
      if (world.externalIds.has(RoleArn) && world.externalIds.get(RoleArn) !== ExternalId)
        throw new Refusal(403, "AccessDenied", `Not authorized to perform: sts:AssumeRole on resource: ${RoleArn}`);
      if (!/^[\w+=,.@-]{2,64}$/.test(RoleSessionName))
        throw new Refusal(400, "ValidationError", "Invalid session name.");
      const AccessKeyId = SESSION_KEY + (world.sessions.push({ role: RoleArn, name: RoleSessionName }) - 1);
      const Expiration = new Date(Date.now() + 3_600_000).toISOString();
      return { Credentials: { AccessKeyId, SecretAccessKey: "secret", SessionToken: "token", Expiration } };
    },
  };
}

const QUERY = {
  parse: ({ body }) => ({ input: parseQuery(body), action: new URLSearchParams(body).get("Action") }),
  reply: (action, result) => ({ body: xml({ [`${action}Response`]: { [`${action}Result`]: result ?? {} } }) }),
  error: (Code, Message) => ({ body: xml({ ErrorResponse: { Error: { Code, Message } } }) }),
};

const JSON_RPC = {
  parse: ({ body, headers, url }) => ({
    input: JSON.parse(body || "{}"),
    action: headers["x-amz-target"]?.split(".")[1] ?? url.pathname.slice(1),
  }),
  reply: (_, result) => ({ body: result ?? {} }),
  error: (code, Message) => ({ headers: { "x-amzn-errortype": code }, body: { __type: code, Message } }),
};

const S3_ACTIONS = {
  acl: "GetBucketAcl",
  ownershipControls: "GetBucketOwnershipControls",
  policy: "GetBucketPolicy",
  publicAccessBlock: "GetPublicAccessBlock",
  replication: "GetBucketReplication",
};

function s3Action({ pathname, searchParams }) {
  if (pathname === "/") return "ListBuckets";
  return S3_ACTIONS[Object.keys(S3_ACTIONS).find((part) => searchParams.has(part))];
}

const REST_XML = {
  parse: (request) => ({ input: request, action: s3Action(request.url) }),
  reply: (_, result) => result,
  error: (Code, Message) => ({ body: xml({ Error: { Code, Message } }) }),
};

const SERVICES = {
  sts: [QUERY, ({ world, caller }) => stsCalls(world, caller)],
  iam: [
    QUERY,
    ({ world, account }) => ({ ...iamReads(iamAccount(world, account)), ...iamWrites(iamAccount(world, account)) }),
  ],
  lakeformation: [JSON_RPC, ({ world, place, caller }) => lakeCalls(world, place, caller)],
  glue: [JSON_RPC, ({ world, place }) => glueCalls(world, place)],
  kms: [JSON_RPC, ({ world, place }) => kmsCalls(world, place)],
  s3: [REST_XML, ({ world, account, region }) => s3Calls(world, account, region)],
};

function callerOf(world, key) {
  const session = key.startsWith(SESSION_KEY) && world.sessions[key.slice(SESSION_KEY.length)];
  if (!session) return world.awsCaller;
  return `arn:aws:sts::${parseArn(session.role).account}:assumed-role/${shortName(session.role)}/${session.name}`;
}

/** The signature's scope tells the service and the region, and its key the caller. Undefined for what is not signed. */
export function awsRoute(world: World, request: Request): Route | undefined {
  const [, key, region, service] =
    /Credential=([^/]+)\/\d+\/([^/]+)\/([^/]+)\//.exec(request.headers.authorization ?? "") ?? [];
  if (!service) return undefined;
  const [protocol, callsOf] = SERVICES[service];
  const { action, input } = protocol.parse(request);
  const caller = callerOf(world, key);
  const { account } = parseArn(caller);
  const refuse = ({ status = 500, code = FAULT_CODES[status] ?? "ServiceFailure", message = "Injected fault" }) => ({
    status,
    ...protocol.error(code, message),
  });
  return {
    name: `${service}:${action}`,
    write: !/^(Get|List|AssumeRole)/.test(action),
    input,
    caller,
    region,
    refuse,
    run: answering(refuse, () => {
      const calls = callsOf({ world, caller, account, region, place: regionalPlace(account, region) });
      return protocol.reply(action, calls[action](input));
    }),
  };
}
