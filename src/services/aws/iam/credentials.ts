import { CloudError } from "../../failure.ts";
import { type IamReads, ifPresent } from "./client.ts";

type Listing = (iam: IamReads, user: { UserName: string }) => Promise<readonly unknown[] | undefined>;

/** What IAM will not delete a user with. One of a type is enough to know, so only the first page is read. */
const CREDENTIALS: Readonly<Record<string, Listing>> = {
  "access key": async (iam, user) => (await iam.listAccessKeys(user)).AccessKeyMetadata,
  password: async (iam, user) => [await iam.getLoginProfile(user)],
  "MFA device": async (iam, user) => (await iam.listMFADevices(user)).MFADevices,
  "SSH key": async (iam, user) => (await iam.listSSHPublicKeys(user)).SSHPublicKeys,
  "signing certificate": async (iam, user) => (await iam.listSigningCertificates(user)).Certificates,
  "service-specific credential": async (iam, user) =>
    (await iam.listServiceSpecificCredentials(user).catch(unlessUnimplemented))?.ServiceSpecificCredentials,
};

/** moto has no service-specific credentials, and answers a call for them with a server error. */
function unlessUnimplemented(error: unknown): undefined {
  if (process.env.AWS_ENDPOINT_URL && error instanceof CloudError && error.kind === "transient") return undefined;
  throw error;
}

/** The types of credential that a user has. Their ids are left behind. */
export async function credentialTypes(iam: IamReads, UserName: string): Promise<string[]> {
  const held = await Promise.all(
    Object.entries(CREDENTIALS).map(async ([type, list]) =>
      (await ifPresent(list(iam, { UserName })))?.length ? [type] : [],
    ),
  );
  return held.flat();
}
