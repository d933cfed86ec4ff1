import type { Pacing } from "./pacing.ts";

interface Narrowed {
  /** Globs of the names that may be reached. Without them, all may. */
  readonly names?: readonly string[];
}

export interface AwsAccess extends Narrowed {
  /** Without one, the target is whichever account the credentials belong to. */
  readonly account?: string;
  /** The role to assume, by ARN or by name. */
  readonly role?: string;
  /** Sent with the request for `role`, and nowhere else. Never print or log it. */
  readonly externalId?: string;
  /** Where calls that have no region of their own are sent. */
  readonly region?: string;
}

export interface GoogleAccess extends Narrowed {
  readonly project: string;
  /** The service account to impersonate. */
  readonly serviceAccount?: string;
}

/** All that a connection may reach. */
export interface Targets extends Pacing {
  readonly aws?: readonly AwsAccess[];
  readonly google?: readonly GoogleAccess[];
  /** Names assumed-role sessions in CloudTrail. Any text will do: it is cut down to what STS takes. */
  readonly session: string;
}

export interface Identity {
  readonly cloud: "aws" | "google";
  /** The AWS account or the Google project. */
  readonly account: string;
  /** An ARN or a Google address. Absent where Google's credentials do not tell, as under an emulator. */
  readonly actor?: string;
}
