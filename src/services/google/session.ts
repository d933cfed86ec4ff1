import { isObject } from "../../core/json.ts";
import { messageOf } from "../../core/text.ts";
import { type Guard, type Pacer, type Pacing, pacerFor } from "../connection/pacing.ts";
import { type Reach, reachOf } from "../connection/reach.ts";
import { onDemand } from "../connection/requests.ts";
import type { GoogleAccess } from "../connection/targets.ts";
import { CloudError, type FailureKind, hasCode } from "../failure.ts";
import {
  type Bucket,
  type GoogleReads,
  type GoogleRequest,
  type GoogleWrites,
  googleReads,
  googleWrites,
} from "./api.ts";
import { billingTo } from "./storage/requester-pays.ts";

/** All that reading a project takes. */
export interface GoogleProject {
  readonly project: string;
  readonly emulated: boolean;
  readonly reach: Reach;
  readonly reads: GoogleReads;
  /** Bucket names are global, and credentials may see buckets of many projects. */
  owns(bucket: Bucket): Promise<boolean>;
}

export interface GoogleSession extends GoogleProject {
  readonly pacer: Pacer;
  writes(guard?: Guard): GoogleWrites;
  /** Rejects unless the credentials reach the project. */
  actor(): Promise<string | undefined>;
}

const SCOPES = ["https://www.googleapis.com/auth/cloud-platform"];
/** What an emulator answers for an API that it does not have. */
export const NOT_EMULATED = ["404", "405", "501"];

/** Tools disagree on whether the variable has a scheme, or ends with the API's path. */
function emulatorRoot(): string | undefined {
  const host = process.env.STORAGE_EMULATOR_HOST?.trim();
  if (!host) return undefined;
  return (/^https?:\/\//i.test(host) ? host : `http://${host}`).replace(/(\/storage\/v1)?\/?$/, "");
}

function kindOf(status: number): FailureKind {
  if (status === 429) return "throttled";
  if (status === 401 || status === 403) return "denied";
  return status === 408 || (status >= 500 && status !== 501) ? "transient" : "refused";
}

function googleError(call: string, error: unknown): CloudError {
  const { code: status } = error as { code?: unknown };
  if (typeof status === "number") return new CloudError(call, kindOf(status), String(status), messageOf(error));
  // A system error has a code. What has none is a failure to get a token.
  return new CloudError(call, status ? "transient" : "denied", String(status ?? "no credentials"), messageOf(error));
}

async function impersonate(serviceAccount: string) {
  const { GoogleAuth, Impersonated } = await import("google-auth-library");
  try {
    const sourceClient = await new GoogleAuth({ scopes: SCOPES }).getClient();
    return new Impersonated({ sourceClient, targetPrincipal: serviceAccount, targetScopes: SCOPES });
  } catch (error) {
    throw googleError("iam.serviceAccounts.getAccessToken", error);
  }
}

export async function openGoogle(access: GoogleAccess, pacing: Pacing): Promise<GoogleSession> {
  const { project, serviceAccount } = access;
  const emulator = emulatorRoot();
  const pacer = pacerFor(project, pacing);
  const { Storage } = await import("@google-cloud/storage");
  // Given a project and an endpoint, the client looks up no credentials and no metadata.
  const storage = new Storage({
    projectId: project,
    apiEndpoint: emulator,
    authClient: serviceAccount && !emulator ? await impersonate(serviceAccount) : undefined,
    retryOptions: { autoRetry: false },
    timeout: 60_000,
  });

  function request<Answer>({ call, method = "GET", service, path, query = {}, body }: GoogleRequest): Promise<Answer> {
    const uri = `${emulator ?? `https://${service ?? "storage"}.googleapis.com`}/${path}`;
    const qs = Object.fromEntries(Object.entries(query).filter(([, value]) => value !== undefined));
    return new Promise((resolve, reject) => {
      storage.request({ method, uri, qs, json: body }, (error, answer) => {
        if (error) reject(googleError(call, error));
        else if (isObject(answer) || method === "DELETE") resolve(answer as Answer);
        // A proxy's page must not be read as a policy with no bindings.
        else reject(new CloudError(call, "transient", "200", "the answer is not JSON"));
      });
    });
  }

  const pacedBy = ({ call }: Pacer) => billingTo(project, (wanted) => call(() => request(wanted)));
  const reads = googleReads(pacedBy(pacer), project);

  /** A bucket names its project only by number, which any bucket listed for the project gives away. */
  const sample = onDemand(async () => {
    try {
      return (await reads.listBuckets({ maxResults: 1 })).items ?? [];
    } catch (error) {
      if (emulator && hasCode(error, ...NOT_EMULATED)) return undefined;
      throw error;
    }
  });

  return {
    project,
    emulated: emulator !== undefined,
    reach: reachOf(access.names),
    reads,
    writes: (guard) => googleWrites(pacedBy(pacer.guarded(guard)), project),
    pacer,

    async owns({ projectNumber }) {
      const known = await sample();
      // An emulator that cannot list a project has only the one.
      if (!known) return true;
      const [bucket] = known.length > 0 ? known : ((await reads.listBuckets({ maxResults: 1 })).items ?? []);
      return bucket !== undefined && bucket.projectNumber === projectNumber;
    },

    async actor() {
      await sample();
      if (serviceAccount || emulator) return serviceAccount;
      // A person's own credentials carry no address.
      return (await storage.authClient.getCredentials().catch(() => undefined))?.client_email;
    },
  };
}
