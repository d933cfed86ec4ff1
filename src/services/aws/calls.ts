import { capitalise, messageOf } from "../../core/text.ts";
import type { Pacer } from "../connection/pacing.ts";
import { CloudError, type FailureKind } from "../failure.ts";

/** Inference sees only the last overload of an SDK method, which is the one with a callback. */
type Call<Method> = Method extends (
  input: infer In,
  options: never,
  done: (error: never, out?: infer Out) => void,
) => void
  ? (input: In) => Promise<Out>
  : never;

/** Only the named methods of an SDK client. They are paced, and fail with a `CloudError`. */
export type Calls<Client, Name extends keyof Client> = { readonly [K in Name]: Call<Client[K]> };

export function callsOf<Client, Name extends keyof Client & string>(
  service: string,
  client: Client,
  names: readonly Name[],
  pacer: Pacer,
): Calls<Client, Name> {
  const methods = client as Record<Name, (input: unknown) => Promise<unknown>>;
  const paced = (name: Name) => (input: unknown) =>
    pacer.call(() =>
      methods[name](input).catch((error: unknown) => {
        throw awsError(`${service}:${capitalise(name)}`, error);
      }),
    );
  return Object.fromEntries(names.map((name) => [name, paced(name)])) as Calls<Client, Name>;
}

interface SdkError {
  readonly name?: string;
  readonly code?: string;
  readonly $metadata?: { readonly httpStatusCode?: number; readonly clockSkewCorrected?: boolean };
}

function awsError(call: string, error: unknown): CloudError {
  // A role that could not be assumed surfaces in whichever call needed it first.
  if (error instanceof CloudError) return error;
  const { name = "Error", code = "", $metadata } = error as SdkError;
  const systemCode = /^E[A-Z_]+$/.test(code) ? code : undefined;
  const mayPass = systemCode !== undefined || name === "TimeoutError" || $metadata?.clockSkewCorrected;
  return failureOf(call, systemCode ?? name, messageOf(error), mayPass ? 503 : $metadata?.httpStatusCode);
}

export function failureOf(call: string, awsCode: string, message: string, status = 400): CloudError {
  const errorCode = awsCode.replace(/Exception$/, "");
  return new CloudError(call, kindOf(errorCode, status), errorCode, message);
}

/** `LimitExceeded` is a quota in IAM, so unlike the SDK this does not take it for throttling. */
function kindOf(errorCode: string, status: number): FailureKind {
  if (status === 429 || /Throttl|^(TooManyRequests|RequestLimitExceeded|SlowDown)$/.test(errorCode)) return "throttled";
  if (status >= 500 || /^(ConcurrentModification|OperationTimeout|InternalService)$/.test(errorCode))
    return "transient";
  if (status === 401 || status === 403 || /^(AccessDenied|CredentialsProviderError)$/.test(errorCode)) return "denied";
  return "refused";
}
