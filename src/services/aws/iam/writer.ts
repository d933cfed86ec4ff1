import { type Entry, isObjectEntry, sameValue, splitObject } from "../../../core/entry.ts";
import { UserError } from "../../../core/errors.ts";
import type { Operation } from "../../../core/operation.ts";
import type { Pacer } from "../../connection/pacing.ts";
import { edited } from "../../connection/requests.ts";
import { phrase } from "../../entries.ts";
import { type CloudError, unless } from "../../failure.ts";
import type { Batch } from "../../live.ts";
import { awsWriter } from "../live.ts";
import type { IamWrites } from "./client.ts";
import { IAM_READS, IAM_WRITES, iamApi } from "./client.ts";
import { type IamAccount, lookups } from "./lookups.ts";
import { arnOfObject, DEFAULT_SESSION_SECONDS } from "./model.ts";
import { createObject, deleteObject, deleteVersions, documentText, oldVersions } from "./objects.ts";
import { principalWrites } from "./principal-calls.ts";

const MOST_VERSIONS = 5;
/** A conflict is seldom only lag, so it gets about ten seconds and not the full wait. */
const CONFLICT_ATTEMPTS = 8;

/** What was created a moment ago may not be visible yet to the call that names it. */
function isNotYetVisible({ code, message }: CloudError): boolean {
  return code === "NoSuchEntity" || (code === "MalformedPolicyDocument" && /Invalid principal/i.test(message));
}

async function putDocument(iam: IamWrites, where: IamAccount, entry: Entry): Promise<void> {
  const [current] = await lookups(iam, where).document(entry.on);
  if (sameValue(current, entry)) return;
  const PolicyArn = arnOfObject(where.partition, where.account, entry.on);
  const old = await oldVersions(iam, PolicyArn);
  if (old.length + 1 >= MOST_VERSIONS) await deleteVersions(iam, PolicyArn, old.slice(0, 1));
  await iam.createPolicyVersion({ PolicyArn, PolicyDocument: documentText(entry.value), SetAsDefault: true });
}

/** `UpdateRole` resets a session duration that it is not given. */
async function writeSetting(iam: IamWrites, RoleName: string, { action, entry }: Operation): Promise<unknown> {
  const value = action === "put" ? entry.value : undefined;
  if (entry.item[0] === "maxSessionDuration") {
    const { Description } = (await iam.getRole({ RoleName })).Role ?? {};
    return iam.updateRole({ RoleName, Description, MaxSessionDuration: Number(value ?? DEFAULT_SESSION_SECONDS) });
  }
  const { MaxSessionDuration = DEFAULT_SESSION_SECONDS } = (await iam.getRole({ RoleName })).Role ?? {};
  return iam.updateRole({ RoleName, Description: String(value ?? ""), MaxSessionDuration });
}

async function writeThumbprints(iam: IamWrites, OpenIDConnectProviderArn: string, batch: Batch): Promise<void> {
  const { ThumbprintList = [] } = await iam.getOpenIDConnectProvider({ OpenIDConnectProviderArn });
  const current = ThumbprintList.map((hex) => hex.toLowerCase());
  const wanted = edited(current, batch, ({ item: [hex = ""] }) => hex);
  if (wanted) await iam.updateOpenIDConnectProviderThumbprint({ OpenIDConnectProviderArn, ThumbprintList: wanted });
}

function writeTag(iam: IamWrites, arn: string, { action, entry }: Operation): Promise<unknown> {
  const [type, name] = splitObject(entry.on);
  const [Key = ""] = entry.item;
  const [put, change] = [action === "put", { Tags: [{ Key, Value: String(entry.value) }], TagKeys: [Key] }];
  if (type === "role") return iam[put ? "tagRole" : "untagRole"]({ RoleName: name, ...change });
  if (type === "user") return iam[put ? "tagUser" : "untagUser"]({ UserName: name, ...change });
  if (type === "policy") return iam[put ? "tagPolicy" : "untagPolicy"]({ PolicyArn: arn, ...change });
  return iam[put ? "tagOpenIDConnectProvider" : "untagOpenIDConnectProvider"]({
    OpenIDConnectProviderArn: arn,
    ...change,
  });
}

function writeBoundary(iam: IamWrites, { action, entry }: Operation): Promise<unknown> {
  const [type, name] = splitObject(entry.on);
  const [put, PermissionsBoundary] = [action === "put", String(entry.value)];
  return type === "user"
    ? iam[put ? "putUserPermissionsBoundary" : "deleteUserPermissionsBoundary"]({ UserName: name, PermissionsBoundary })
    : iam[put ? "putRolePermissionsBoundary" : "deleteRolePermissionsBoundary"]({
        RoleName: name,
        PermissionsBoundary,
      });
}

/** A profile takes one role, and refuses even that one a second time. */
async function writeProfileRole(iam: IamWrites, pair: { InstanceProfileName: string; RoleName: string }, put: boolean) {
  if (!put) return iam.removeRoleFromInstanceProfile(pair);
  const { InstanceProfile } = await iam.getInstanceProfile({ InstanceProfileName: pair.InstanceProfileName });
  const isHeld = InstanceProfile?.Roles?.some(
    ({ RoleName }) => RoleName?.toLowerCase() === pair.RoleName.toLowerCase(),
  );
  return isHeld ? undefined : iam.addRoleToInstanceProfile(pair);
}

function send(iam: IamWrites, where: IamAccount, batch: Batch): Promise<unknown> {
  const [operation, ...rest] = batch;
  const { entry } = operation;
  const put = operation.action === "put";
  if (isObjectEntry(entry)) {
    if (!put) return deleteObject(iam, where, entry);
    if (operation.before !== undefined)
      throw new UserError(`IAM cannot change the path or description of ${phrase(entry)}.`);
    return createObject(
      iam,
      where,
      entry,
      rest.map((part) => part.entry),
    );
  }
  const name = splitObject(entry.on)[1];
  const arn = arnOfObject(where.partition, where.account, entry.on);
  const [first = ""] = entry.item;
  const holder = principalWrites(iam, entry.on);
  switch (entry.kind) {
    case "attachment":
      return put ? holder.attach(first) : holder.detach(first);
    case "inline-policy":
      return put ? holder.putInline(first, documentText(entry.value)) : holder.deleteInline(first);
    case "membership":
      return iam[put ? "addUserToGroup" : "removeUserFromGroup"]({ GroupName: name, UserName: first });
    case "instance-profile":
      return writeProfileRole(iam, { InstanceProfileName: first, RoleName: name }, put);
    case "audience": {
      const call = put ? iam.addClientIDToOpenIDConnectProvider : iam.removeClientIDFromOpenIDConnectProvider;
      return call({ OpenIDConnectProviderArn: arn, ClientID: first });
    }
    case "thumbprint":
      return writeThumbprints(iam, arn, batch);
    case "boundary":
      return writeBoundary(iam, operation);
    case "role-setting":
      return writeSetting(iam, name, operation);
    case "tag":
      return writeTag(iam, arn, operation);
  }
  if (!put) throw new UserError(`IAM removes ${phrase(entry)} only together with its owner.`);
  if (entry.kind === "policy-document") return putDocument(iam, where, entry);
  return iam.updateAssumeRolePolicy({ RoleName: name, PolicyDocument: documentText(entry.value) });
}

async function writeIam(iam: IamWrites, session: IamAccount & { pacer: Pacer }, batch: Batch): Promise<void> {
  const { outlast } = session.pacer;
  const step = () => send(iam, session, batch);
  if (batch.some(({ action }) => action === "put")) await outlast(isNotYetVisible, step);
  else
    await unless(
      ["NoSuchEntity"],
      outlast(({ code }) => code === "DeleteConflict", step, CONFLICT_ATTEMPTS),
    );
}

export const prepareBatch = awsWriter(iamApi([...IAM_READS, ...IAM_WRITES]), writeIam);
