import { Agent as HttpAgent } from "node:http";
import { Agent as HttpsAgent } from "node:https";
import type { Readable } from "node:stream";
import type { STS } from "@aws-sdk/client-sts";
import { UserError } from "../../core/errors.ts";
import { partitionOf } from "../../core/places.ts";
import { code } from "../../core/text.ts";
import { parseArn } from "../../policy/arn.ts";
import { type Pacer, pacerFor } from "../connection/pacing.ts";
import { type Reach, reachOf } from "../connection/reach.ts";
import type { AwsAccess, Targets } from "../connection/targets.ts";
import { CloudError, OutOfReach } from "../failure.ts";
import { callsOf } from "./calls.ts";

type Credentials = STS["config"]["credentials"];

/** Credentials that have been seen to belong to `account`. */
export interface AwsSession {
  readonly account: string;
  readonly partition: string;
  readonly actor: string;
  readonly reach: Reach;
  readonly pacer: Pacer;
  /** For a client's constructor. */
  settings(region?: string): ReturnType<typeof clientSettings>;
}

const requestHandler = {
  httpAgent: new HttpAgent({ keepAlive: true }),
  httpsAgent: new HttpsAgent({ keepAlive: true }),
  connectionTimeout: 10_000,
  requestTimeout: 60_000,
  throwOnRequestTimeout: true,
};

/** The SDK's own first asks whether the body is a web stream, which makes Node load all of those. */
const streamCollector = async (body: Readable) => Buffer.concat(await body.toArray());

function clientSettings(region: string, credentials: Credentials | undefined) {
  // A manifest names the region, and the region becomes part of a host name.
  if (!/^[a-z]{2,4}(-[a-z]{1,12}){1,3}-\d{1,2}$/.test(region)) {
    throw new OutOfReach("unbound", `${code(region)} is not an AWS region`);
  }
  // The pacer repeats calls, so that waits are shared by the whole account.
  return { region, credentials, requestHandler, streamCollector, maxAttempts: 1 };
}

/** An emulator takes any keys, and looking for real ones would end at the metadata service. */
function emulatorCredentials(): Credentials | undefined {
  const { AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY } = process.env;
  if (!AWS_ENDPOINT_URL || (AWS_ACCESS_KEY_ID && AWS_SECRET_ACCESS_KEY)) return undefined;
  return async () => ({ accessKeyId: "emulator", secretAccessKey: "emulator" });
}

function sessionName(text: string): string {
  return text
    .replace(/[^\w+=,.@-]+/g, "-")
    .slice(0, 64)
    .padEnd(2, "-");
}

function checkAccount(wanted: string | undefined, actor: string) {
  const arn = parseArn(actor);
  if (!arn) throw new UserError(`${code(actor)} is not the ARN of a role or user.`);
  if (wanted === undefined || wanted === arn.account) return arn;
  throw new UserError(
    `The AWS credentials belong to account ${code(arn.account)}, not ${code(wanted)}. Use credentials or a role of that account.`,
  );
}

/** AWS quotes a value that it finds invalid, and the message goes on to logs and comments. */
function withoutExternalId(error: unknown, { externalId }: AwsAccess): unknown {
  if (!externalId || !(error instanceof CloudError)) return error;
  return new CloudError(error.call, error.kind, error.code, error.message.replaceAll(externalId, "(external id)"));
}

export async function openAws(access: AwsAccess, { session, ...pacing }: Targets): Promise<AwsSession> {
  // Its notice about future releases is for whoever upgrades the SDK, not for each user's terminal.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  const sdk = await import("./sdk.ts");
  const home = access.region || process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION || "us-east-1";
  const own = new sdk.STS(clientSettings(home, emulatorCredentials()));
  // A gate of its own: roles are assumed from inside calls that already hold a place at the account's gate.
  const sts = callsOf("sts", own, ["getCallerIdentity", "assumeRole"], pacerFor(`sts ${access.account}`, pacing));

  async function assume(role: string): Promise<{ actor: string; credentials: Credentials }> {
    const actor = parseArn(role) ? role : `arn:${partitionOf(home)}:iam::${access.account}:role/${role}`;
    checkAccount(access.account, actor);
    const renew = async () => {
      const { Credentials: issued } = await sts
        .assumeRole({ RoleArn: actor, RoleSessionName: sessionName(session), ExternalId: access.externalId })
        .catch((error: unknown) => {
          throw withoutExternalId(error, access);
        });
      const { AccessKeyId = "", SecretAccessKey = "", SessionToken, Expiration } = issued ?? {};
      return {
        accessKeyId: AccessKeyId,
        secretAccessKey: SecretAccessKey,
        sessionToken: SessionToken,
        expiration: Expiration,
      };
    };
    // A client keeps its credentials until they are about to expire, so the other clients borrow this one's.
    const { credentials } = new sdk.STS(clientSettings(home, renew)).config;
    await credentials();
    return { actor, credentials };
  }

  const { actor, credentials } = access.role
    ? await assume(access.role)
    : { actor: (await sts.getCallerIdentity({})).Arn ?? "", credentials: own.config.credentials };
  const { account, partition } = checkAccount(access.account, actor);
  return {
    account,
    partition,
    actor,
    reach: reachOf(access.names),
    pacer: pacerFor(account, pacing),
    settings: (region = home) => clientSettings(region, credentials),
  };
}
