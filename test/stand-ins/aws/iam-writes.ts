import { objectKey, splitObject } from "../../../src/core/entry.ts";
import { asList } from "../../../src/core/json.ts";
import { shortName } from "../../../src/policy/arn.ts";
import { objectOfArn, objectSlot } from "../../../src/services/aws/iam/model.ts";
import { Refusal, replaceAll } from "../world.ts";
import { missing, TYPES } from "./iam-account.ts";

/** What IAM fetches for a provider that is created with no thumbprint. */
export const FETCHED_THUMBPRINT = "f".repeat(40);

const malformed = (message) => new Refusal(400, "MalformedPolicyDocument", message);
const invalid = (message) => new Refusal(400, "InvalidInput", message);

function within(amount, most, quota) {
  if (amount > most) throw new Refusal(409, "LimitExceeded", `Cannot exceed quota for ${quota}: ${most}`);
}

function parsed(text, mostCharacters, quota) {
  within(text.replace(/\s/g, "").length, mostCharacters, quota);
  try {
    const document = JSON.parse(text);
    if (asList(document.Statement).length > 0) return document;
  } catch {}
  throw malformed("Syntax errors in policy.");
}

/** IAM stores an account id as that account's root, and refuses a role or user that does not exist. */
function trustPolicy(iam, text) {
  const document = parsed(text, iam.world.quotas.AssumeRolePolicySizeQuota, "ACLSizePerRole");
  for (const { Principal } of [document.Statement].flat().filter((statement) => statement.Principal?.AWS)) {
    const ids = [Principal.AWS].flat().map((id) => (/^\d{12}$/.test(id) ? `arn:aws:iam::${id}:root` : id));
    const unknown = ids.find((id) => objectOfArn(id)?.account === iam.account && !iam.exists(objectOfArn(id).on));
    if (unknown) throw malformed(`Invalid principal in policy: "AWS":"${unknown}"`);
    Principal.AWS = ids.length === 1 ? ids[0] : ids;
  }
  return document;
}

function tag(iam, on, Tags = []) {
  within(new Set([...iam.items("tag", on), ...Tags.map(({ Key }) => Key)]).size, 50, "TagsPerResource");
  for (const { Key, Value } of Tags) iam.put("tag", on, [Key], Value);
}

function create(iam, on, value, { Tags, PermissionsBoundary }) {
  const { kind } = objectSlot(iam.account, on);
  const name = on.slice(on.lastIndexOf("/") + 1);
  if (kind !== "oidc-provider" && !/^[\w+=,.@-]+$/.test(name))
    throw new Refusal(400, "ValidationError", "Invalid name.");
  const namesake =
    kind === "policy" && iam.all(kind).some((other) => other.on.toLowerCase().endsWith(`/${name.toLowerCase()}`));
  if (namesake || iam.exists(on)) throw new Refusal(409, "EntityAlreadyExists", `${on} already exists.`);
  if (PermissionsBoundary) iam.put("boundary", on, [], iam.arn(iam.byArn(PermissionsBoundary)));
  tag(iam, on, Tags);
  iam.put(kind, on, [], value);
}

function destroy(iam, on, blockers) {
  const blocker = Object.keys(blockers).find((what) => blockers[what].length > 0);
  if (blocker) throw new Refusal(409, "DeleteConflict", `Cannot delete entity, must remove ${blocker} first.`);
  const slot = objectSlot(iam.account, on);
  replaceAll(iam.world, iam.world.state.beside(slot));
  iam.world.policyVersions.delete(objectKey(slot));
}

function removeExisting(iam, kind, on, ...item) {
  if (iam.value(kind, on, ...item) === undefined) throw missing(`${kind} ${item}`);
  iam.remove(kind, on, ...item);
}

function principalWrites(iam, Type) {
  const named = (input) => iam.need(`${TYPES[Type]}/${input[`${Type}Name`]}`);
  return {
    [`Attach${Type}Policy`](input) {
      const [on, arn] = [named(input), iam.arn(iam.byArn(input.PolicyArn))];
      const most = Type === "Role" ? iam.world.quotas.AttachedPoliciesPerRoleQuota : 10;
      within(new Set([...iam.items("attachment", on), arn]).size, most, `PoliciesPer${Type}`);
      iam.put("attachment", on, [arn]);
    },
    [`Detach${Type}Policy`]: (input) => removeExisting(iam, "attachment", named(input), input.PolicyArn),
    [`Put${Type}Policy`](input) {
      const others = iam.all("inline-policy", named(input)).filter(({ item }) => item[0] !== input.PolicyName);
      const room = 10_240 - others.map(({ value }) => JSON.stringify(value)).join("").length;
      iam.put("inline-policy", named(input), [input.PolicyName], parsed(input.PolicyDocument, room, "PolicySize"));
    },
    [`Delete${Type}Policy`]: (input) => removeExisting(iam, "inline-policy", named(input), input.PolicyName),
    [`Put${Type}PermissionsBoundary`]: (input) =>
      iam.put("boundary", named(input), [], iam.arn(iam.byArn(input.PermissionsBoundary))),
    [`Delete${Type}PermissionsBoundary`]: (input) => removeExisting(iam, "boundary", named(input)),
    [`Create${Type}`]: (input) =>
      create(iam, `${TYPES[Type]}/${input[`${Type}Name`]}`, { path: input.Path ?? "/" }, input),
    [`Delete${Type}`](input) {
      const on = named(input);
      destroy(iam, on, {
        "attached policies": iam.all("attachment", on),
        "inline policies": iam.all("inline-policy", on),
        credentials: iam.all("credential", on),
        "roles from instance profile": iam.all("instance-profile", on),
        "users from group":
          Type === "User" ? iam.all("membership", undefined, splitObject(on)[1]) : iam.all("membership", on),
      });
    },
    ...tagWrites(iam, Type, named),
  };
}

function tagWrites(iam, Type, named) {
  return {
    [`Tag${Type}`]: (input) => tag(iam, named(input), input.Tags),
    [`Untag${Type}`](input) {
      for (const key of input.TagKeys) iam.remove("tag", named(input), key);
    },
  };
}

function roleWrites(iam) {
  /** A session duration that is left out goes back to one hour. */
  function configure(on, { Description = iam.settings(on).Description, MaxSessionDuration = 3600 }) {
    replaceAll(iam.world, iam.all("role-setting", on));
    if (Description) iam.put("role-setting", on, ["description"], Description);
    if (Number(MaxSessionDuration) !== 3600)
      iam.put("role-setting", on, ["maxSessionDuration"], Number(MaxSessionDuration));
  }
  return {
    CreateRole(input) {
      const [on, trust] = [`role/${input.RoleName}`, trustPolicy(iam, input.AssumeRolePolicyDocument)];
      create(iam, on, { path: input.Path ?? "/" }, input);
      iam.put("trust", on, [], trust);
      configure(on, input);
    },
    UpdateRole: (input) => configure(iam.need(`role/${input.RoleName}`), input),
    UpdateAssumeRolePolicy: ({ RoleName, PolicyDocument }) =>
      iam.put("trust", iam.need(`role/${RoleName}`), [], trustPolicy(iam, PolicyDocument)),
  };
}

function policyWrites(iam) {
  const named = ({ PolicyArn }) => iam.byArn(PolicyArn);
  const document = ({ PolicyDocument }) => parsed(PolicyDocument, 6144, "PolicySize");
  return {
    CreatePolicy(input) {
      const [on, content] = [`policy${input.Path ?? "/"}${input.PolicyName}`, document(input)];
      create(iam, on, { description: input.Description ?? "" }, input);
      iam.put("policy-document", on, [], content);
    },
    CreatePolicyVersion(input) {
      const [on, content] = [named(input), document(input)];
      const versions = iam.versions(on);
      within(versions.all.length + 1, 5, "VersionsPerPolicy");
      versions.all.push(`v${Number(versions.all.at(-1).slice(1)) + 1}`);
      if (input.SetAsDefault !== "true") return;
      versions.current = versions.all.at(-1);
      iam.put("policy-document", on, [], content);
    },
    DeletePolicyVersion(input) {
      const versions = iam.versions(named(input));
      if (!versions.all.includes(input.VersionId)) throw missing(`policy version ${input.VersionId}`);
      if (input.VersionId === versions.current)
        throw new Refusal(409, "DeleteConflict", "Cannot delete the default version.");
      versions.all = versions.all.filter((id) => id !== input.VersionId);
    },
    DeletePolicy(input) {
      const on = named(input);
      destroy(iam, on, {
        [`attachments of ${shortName(input.PolicyArn)}`]: iam.all("attachment", undefined, iam.arn(on)),
        "permissions boundaries": iam.boundedBy(on),
        "old versions": iam.versions(on).all.slice(1),
      });
    },
    ...tagWrites(iam, "Policy", named),
  };
}

function providerWrites(iam) {
  const named = ({ OpenIDConnectProviderArn }) => iam.byArn(OpenIDConnectProviderArn);
  function checked(list) {
    if (list.length > 5 || [...list].some((hex) => hex.length !== 40)) throw invalid("Invalid thumbprint list.");
    return [...list].map((hex) => hex.toLowerCase());
  }
  return {
    CreateOpenIDConnectProvider(input) {
      if (!input.Url.startsWith("https://")) throw invalid("Invalid Open ID Connect Provider URL.");
      const on = `oidc-provider/${input.Url.slice("https://".length)}`;
      const thumbprints = checked(input.ThumbprintList || [FETCHED_THUMBPRINT]);
      create(iam, on, true, input);
      for (const id of input.ClientIDList || []) iam.put("audience", on, [id]);
      for (const hex of thumbprints) iam.put("thumbprint", on, [hex]);
    },
    UpdateOpenIDConnectProviderThumbprint(input) {
      const thumbprints = checked(input.ThumbprintList);
      replaceAll(iam.world, iam.all("thumbprint", named(input)));
      for (const hex of thumbprints) iam.put("thumbprint", named(input), [hex]);
    },
    AddClientIDToOpenIDConnectProvider: (input) => iam.put("audience", named(input), [input.ClientID]),
    RemoveClientIDFromOpenIDConnectProvider: (input) => iam.remove("audience", named(input), input.ClientID),
    DeleteOpenIDConnectProvider: (input) => destroy(iam, named(input), {}),
    ...tagWrites(iam, "OpenIDConnectProvider", named),
  };
}

function profileWrites(iam) {
  const named = ({ InstanceProfileName }) => iam.need(`instance-profile/${InstanceProfileName}`);
  const roles = (input) => iam.all("instance-profile", undefined, splitObject(named(input))[1]);
  return {
    CreateInstanceProfile: (input) =>
      create(iam, `instance-profile/${input.InstanceProfileName}`, { path: input.Path ?? "/" }, input),
    AddRoleToInstanceProfile(input) {
      within(roles(input).length + 1, 1, "InstanceSessionsPerInstanceProfile");
      iam.put("instance-profile", iam.need(`role/${input.RoleName}`), [input.InstanceProfileName]);
    },
    RemoveRoleFromInstanceProfile: ({ RoleName, InstanceProfileName }) =>
      removeExisting(iam, "instance-profile", `role/${RoleName}`, InstanceProfileName),
    DeleteInstanceProfile: (input) => destroy(iam, named(input), { "roles from instance profile": roles(input) }),
  };
}

export function iamWrites(iam) {
  const membership = ({ GroupName, UserName }) => [
    iam.need(`group/${GroupName}`),
    splitObject(iam.need(`user/${UserName}`))[1],
  ];
  return {
    ...Object.assign({}, ...Object.keys(TYPES).map((Type) => principalWrites(iam, Type))),
    ...roleWrites(iam),
    ...policyWrites(iam),
    ...providerWrites(iam),
    ...profileWrites(iam),
    AddUserToGroup(input) {
      const [group, user] = membership(input);
      iam.put("membership", group, [user]);
    },
    RemoveUserFromGroup: (input) => removeExisting(iam, "membership", ...membership(input)),
  };
}
