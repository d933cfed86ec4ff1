import { splitObject } from "../../../src/core/entry.ts";
import { encoded, missing, TYPES } from "./iam-account.ts";

function principalReads(iam, Type) {
  const named = (input) => iam.need(`${TYPES[Type]}/${input[`${Type}Name`]}`);
  return {
    [`ListAttached${Type}Policies`]: (input) =>
      iam.paged(input, iam.attached(named(input)), (AttachedPolicies) => ({ AttachedPolicies })),
    [`List${Type}Policies`]: (input) =>
      iam.paged(input, iam.items("inline-policy", named(input)), (PolicyNames) => ({ PolicyNames })),
    [`Get${Type}Policy`](input) {
      const [found] = iam.all("inline-policy", named(input), input.PolicyName);
      if (!found) throw missing(`inline policy ${input.PolicyName}`);
      return { PolicyName: found.item[0], PolicyDocument: encoded(found.value) };
    },
  };
}

/** Leaves out what the real call does: role settings, policy tags and providers. */
function authorizationDetails(iam, input) {
  const kinds = { ...TYPES, LocalManagedPolicy: "policy" };
  const objects = (input.Filter ?? Object.keys(kinds)).flatMap((filter) => iam.all(kinds[filter]));
  const inline = (on) =>
    iam.all("inline-policy", on).map(({ item, value }) => ({ PolicyName: item[0], PolicyDocument: encoded(value) }));
  const held = (Type, on) => ({
    ...iam.principal(Type, on),
    [`${Type}PolicyList`]: inline(on),
    AttachedManagedPolicies: iam.attached(on),
  });
  const groups = (on) => iam.all("membership", undefined, splitObject(on)[1]).map((entry) => splitObject(entry.on)[1]);
  const history = (on) =>
    iam.versions(on).all.map((VersionId) => {
      const IsDefaultVersion = VersionId === iam.versions(on).current;
      return { VersionId, IsDefaultVersion, Document: encoded(IsDefaultVersion ? iam.document(on) : {}) };
    });
  return iam.paged(input, objects, (page) => {
    const each = (kind, shape) => page.filter((entry) => entry.kind === kind).map(({ on }) => shape(on));
    return {
      RoleDetailList: each("role", (on) => ({ ...held("Role", on), InstanceProfileList: iam.profiles(on) })),
      UserDetailList: each("user", (on) => ({ ...held("User", on), GroupList: groups(on) })),
      GroupDetailList: each("group", (on) => held("Group", on)),
      Policies: each("policy", (on) => ({ ...iam.policy(on), PolicyVersionList: history(on) })),
    };
  });
}

function entitiesForPolicy(iam, input) {
  const on = iam.byArn(input.PolicyArn);
  const users = [
    ...(input.PolicyUsageFilter === "PermissionsBoundary" ? [] : iam.all("attachment", undefined, iam.arn(on))),
    ...(input.PolicyUsageFilter === "PermissionsPolicy" ? [] : iam.boundedBy(on)),
  ].map((entry) => splitObject(entry.on));
  return iam.paged(input, users, (page) =>
    Object.fromEntries(
      Object.entries(TYPES).map(([Type, wanted]) => [
        `Policy${Type}s`,
        page.filter(([type]) => type === wanted).map(([, name]) => ({ [`${Type}Name`]: name })),
      ]),
    ),
  );
}

function credentialReads(iam) {
  const held = (type, { UserName }) =>
    iam.all("credential", iam.need(`user/${UserName}`), type).map(() => ({ UserName }));
  return {
    ListAccessKeys: (input) => ({ AccessKeyMetadata: held("access key", input) }),
    ListMFADevices: (input) => ({ MFADevices: held("MFA device", input) }),
    ListSSHPublicKeys: (input) => ({ SSHPublicKeys: held("SSH key", input) }),
    ListSigningCertificates: (input) => ({ Certificates: held("signing certificate", input) }),
    ListServiceSpecificCredentials: (input) => ({
      ServiceSpecificCredentials: held("service-specific credential", input),
    }),
    GetLoginProfile(input) {
      const [LoginProfile] = held("password", input);
      if (!LoginProfile) throw missing("login profile");
      return { LoginProfile };
    },
  };
}

export function iamReads(iam) {
  const role = (on) => ({ ...iam.principal("Role", on), ...iam.settings(on) });
  return {
    ...Object.assign({}, ...Object.keys(TYPES).map((Type) => principalReads(iam, Type))),
    ...credentialReads(iam),
    GetAccountAuthorizationDetails: (input) => authorizationDetails(iam, input),
    ListEntitiesForPolicy: (input) => entitiesForPolicy(iam, input),
    GetRole: ({ RoleName }) => ({ Role: role(iam.need(`role/${RoleName}`)) }),
    GetUser: ({ UserName }) => ({ User: iam.principal("User", iam.need(`user/${UserName}`)) }),

    ListRoles: (input) =>
      iam.paged(input, iam.all("role"), (page) => ({
        Roles: page.map(({ on }) => ({ ...role(on), Tags: undefined, PermissionsBoundary: undefined })),
      })),

    GetGroup(input) {
      const on = iam.need(`group/${input.GroupName}`);
      return iam.paged(input, iam.items("membership", on), (names) => ({
        Group: iam.principal("Group", on),
        Users: names.map((UserName) => ({ UserName })),
      }));
    },

    ListGroupsForUser(input) {
      iam.need(`user/${input.UserName}`);
      return iam.paged(input, iam.all("membership", undefined, input.UserName), (page) => ({
        Groups: page.map(({ on }) => iam.principal("Group", on)),
      }));
    },

    GetInstanceProfile({ InstanceProfileName }) {
      const profile = iam.principal("InstanceProfile", iam.need(`instance-profile/${InstanceProfileName}`));
      const Roles = iam.all("instance-profile", undefined, InstanceProfileName).map(({ on }) => role(on));
      return { InstanceProfile: { ...profile, Roles } };
    },

    ListInstanceProfilesForRole: (input) =>
      iam.paged(input, iam.profiles(iam.need(`role/${input.RoleName}`)), (InstanceProfiles) => ({ InstanceProfiles })),

    GetPolicy({ PolicyArn }) {
      const on = iam.byArn(PolicyArn);
      return {
        Policy: { ...iam.policy(on), Tags: iam.tags(on), PermissionsBoundaryUsageCount: iam.boundedBy(on).length },
      };
    },

    GetPolicyVersion({ PolicyArn, VersionId }) {
      const on = iam.byArn(PolicyArn);
      if (VersionId !== iam.versions(on).current) throw missing(`policy version ${VersionId}`);
      return { PolicyVersion: { VersionId, IsDefaultVersion: true, Document: encoded(iam.document(on)) } };
    },

    ListPolicyVersions({ PolicyArn }) {
      const { all, current } = iam.versions(iam.byArn(PolicyArn));
      return {
        Versions: all.toReversed().map((VersionId) => ({ VersionId, IsDefaultVersion: VersionId === current })),
      };
    },

    ListOpenIDConnectProviders: () => ({
      OpenIDConnectProviderList: iam.all("oidc-provider").map(({ on }) => ({ Arn: iam.arn(on) })),
    }),

    GetOpenIDConnectProvider({ OpenIDConnectProviderArn }) {
      const on = iam.byArn(OpenIDConnectProviderArn);
      return {
        Url: splitObject(on)[1],
        ClientIDList: iam.items("audience", on),
        ThumbprintList: iam.items("thumbprint", on),
        Tags: iam.tags(on),
      };
    },

    GetAccountSummary() {
      const counts = { Roles: "role", Users: "user", Groups: "group", Policies: "policy" };
      const sizes = Object.entries(counts).map(([key, kind]) => [key, iam.all(kind).length]);
      return { SummaryMap: new Map([...sizes, ...Object.entries(iam.world.quotas)]) };
    },
  };
}
