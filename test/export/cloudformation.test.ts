import { load } from "js-yaml";
import { expect, test } from "vitest";
import { toCloudFormation } from "../../src/export/cloudformation.ts";
import { iam, role } from "../services/connection/support.ts";
import { awsPolicy, encoded, expression, ownPolicy, tf, tfAttachment, tfPolicy, tfRole } from "../support/manifests.ts";
import { AWKWARD_TEXTS, exported, GOOGLE_MANIFESTS, IAM_MANIFESTS } from "./support.ts";

const fromEntries = (entries) => toCloudFormation({ entries, exclusive: [], partition: "aws", notes: [] });
const templateOf = ({ files }) => load(files["template.yaml"]);
const inline = (document) => [iam("inline-policy", "role/r", ["p"], document)];

test("a principal carries what it holds, by reference", async () => {
  const result = await exported(toCloudFormation, IAM_MANIFESTS);
  const { Resources, Outputs } = templateOf(result);
  expect(Resources.DeployRole.Properties).toMatchObject({
    RoleName: "deploy",
    Path: "/ci/",
    MaxSessionDuration: 7200,
    PermissionsBoundary: { Ref: "LimitPolicy" },
    ManagedPolicyArns: [{ Ref: "HomePolicy" }],
    Policies: [{ PolicyName: "queue" }],
    AssumeRolePolicyDocument: {
      Statement: [{ Principal: { Federated: { Ref: "TokenExampleComTenantOidcProvider" } } }],
    },
  });
  expect(Resources.AnaUser.Properties.Groups).toEqual([{ Ref: "StaffGroup" }]);
  expect(Resources.TokenExampleComTenantOidcProvider.Type).toBe("AWS::IAM::OIDCProvider");
  expect(Outputs.TokenExampleComTenantOidcProviderIssuer.Value).toBe("token.example.com/tenant");
  expect(result.notes).toEqual([expect.stringContaining("2 exclusive lists became additive")]);
});

test("a policy of the stack names the holders that are outside it", async () => {
  const result = await exported(toCloudFormation, tfPolicy("p") + tfAttachment("a", "theirs", ownPolicy("p")));
  expect(templateOf(result).Resources.PPolicy.Properties.Roles).toEqual(["theirs"]);
});

test("any text stays text", async () => {
  const document = { Statement: [...AWKWARD_TEXTS, "yes", "2012-10-17", "012345678901", "!Ref x"] };
  expect(templateOf(await fromEntries(inline(document))).Resources.RPPolicy.Properties.PolicyDocument).toEqual(
    document,
  );
});

test("a policy variable beside the account is escaped from substitution", async () => {
  const Resource = "arn:aws:iam::${data.aws_caller_identity.me.account_id}:user/$${aws:username}";
  const manifests = `data "aws_caller_identity" "me" {}\n${tfPolicy("p", { policy: encoded({ Statement: { Resource } }) })}`;
  const { Resources } = templateOf(await exported(toCloudFormation, manifests, { overrides: {} }));
  expect(Resources.PPolicy.Properties.PolicyDocument.Statement.Resource).toEqual({
    "Fn::Sub": "arn:aws:iam::${AWS::AccountId}:user/${!aws:username}",
  });
});

test.each([
  ["Google's access", GOOGLE_MANIFESTS, /main.yaml:\d+: .*bucket `assets`: CloudFormation has no way/],
  [
    "an empty Google binding",
    tf("google_storage_bucket_iam_binding", "b", { bucket: "b", role: "r", members: [] }),
    /bucket `b`/,
  ],
  ["an attachment between outsiders", tfAttachment("a", "theirs", awsPolicy("A")), /main.tf:3: `A` on role `theirs`/],
  ["a policy's tags", tfPolicy("p", { tags: expression('{ team = "a" }') }), /tag `team` on policy `p`/],
  ["a dynamic reference", tfRole("r", { description: "{{resolve:ssm:secret}}" }), /would resolve/],
  [
    "a key that is a function",
    tfPolicy("p", { policy: encoded({ Statement: { "Fn::ImportValue": "x" } }) }),
    /for a function/,
  ],
])("%s is an error that names it", async (_, manifests, message) => {
  await expect(exported(toCloudFormation, manifests)).rejects.toThrow(message);
});

test("more than a stack holds is refused", async () => {
  await expect(fromEntries(Array.from({ length: 501 }, (_, n) => role(`r${n}`)).flat())).rejects.toThrow(
    "this would have 501",
  );
});
