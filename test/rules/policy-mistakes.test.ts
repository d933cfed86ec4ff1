import { describe, expect, it } from "vitest";
import { parsePolicy } from "../../src/policy/document.ts";
import { managedDocument, managedPolicies } from "../../src/policy/managed.ts";
import { conditionMistakes } from "../../src/policy/mistakes/conditions.ts";
import { resourceMistakes, variableMistakes } from "../../src/policy/mistakes/resources.ts";
import { validatePolicy } from "../../src/policy/validate.ts";
import { iamEntry } from "../../src/services/aws/iam/model.ts";
import { awsPolicy, encoded, expression, tf } from "../support/manifests.ts";
import { ACCOUNT, plan, raised } from "../support/plan.ts";
import { verdicts } from "../support/verdicts.ts";
import {
  allow,
  arn,
  attach,
  bucketPolicy,
  DEPLOYER,
  deny,
  GITHUB,
  inline,
  key,
  OWN_KEY,
  role,
  S3,
  trusts,
  trustsTokens,
  variables,
} from "./terraform.ts";

const app = role("app") + variables("x");

/** Each row is `[reason, wrong, verdict, words of its message, the same with its advice followed]`. */
function advised(rows, options = {}, base = app) {
  verdicts(
    options,
    rows.flatMap(([reason, wrong, verdict, words, right]) => [
      [reason, base, app + wrong, verdict, [words]],
      [`${reason}, with the advice followed`, base, app + right],
    ]),
  );
}

const granting = (...statement) => inline("app", "p", allow(...statement));
const on = (resource, action = "sqs:SendMessage") => granting(action, resource);
const when = (operator, name, value, action = "s3:GetObject", resource = `${S3}/*`) =>
  granting(action, resource, { Condition: { [operator]: { [name]: value } } });
const trusting = (...statements) => role("new", statements);
const queue = (region, account = ACCOUNT, service = "sqs") => `arn:aws:${service}:${region}:${account}:jobs`;

describe("a condition", () => {
  const [error, warning, note] = ["error", "warning", "note"].map((severity) => `${severity} bad-condition`);
  const like = trustsTokens({ sub: "repo:acme/site:*" });
  const fromService = (name) =>
    bucketPolicy(
      allow("s3:PutObject", `${S3}/*`, {
        Principal: { Service: "logging.s3.amazonaws.com" },
        Condition: { StringEquals: { [name]: "o-a1b2c3d4e5" } },
      }),
    );
  const kms = "s3:x-amz-server-side-encryption-aws-kms-key-id";

  advised([
    [
      "with a pattern under StringEquals",
      trusting({ ...like, Condition: { StringEquals: like.Condition.StringLike } }),
      error,
      "under `StringLike`",
      trusting(like),
    ],
    [
      "with a pattern for anyone's value",
      when("StringEquals", "aws:SourceVpce", "*"),
      error,
      "Give the exact values",
      when("StringEquals", "aws:SourceVpce", "vpce-1a2b3c4d"),
    ],
    [
      "with a pattern for free text",
      when("StringNotEquals", "aws:PrincipalTag/team", "a*"),
      warning,
      "`StringNotLike`",
      when("StringNotLike", "aws:PrincipalTag/team", "a*"),
    ],
    [
      "on a service's key taken for a global one",
      when("NumericLessThan", "aws:TLSVersion", "1.2"),
      warning,
      "`s3:TlsVersion`",
      when("NumericLessThan", "s3:TlsVersion", "1.2"),
    ],
    [
      "on a misspelt tag key",
      when("StringEquals", "aws:ResourceTags/team", "a"),
      warning,
      "`aws:ResourceTag/team`",
      when("StringEquals", "aws:ResourceTag/team", "a"),
    ],
    [
      "on a key with no prefix",
      when("Bool", "SecureTransport", "true"),
      error,
      "its prefix",
      when("Bool", "aws:SecureTransport", true),
    ],
    [
      "on no tag",
      when("StringEquals", "aws:PrincipalTag", "a"),
      error,
      "`aws:PrincipalTag/team`",
      when("StringEquals", "aws:PrincipalTag/team", "a"),
    ],
    [
      "on one key in two cases",
      granting("s3:GetObject", "*", { Condition: { StringEquals: { "aws:username": "a", "aws:UserName": "b" } } }),
      warning,
      "Write it once",
      when("StringEquals", "aws:username", ["a", "b"]),
    ],
    [
      "with a range under a text operator",
      when("StringEquals", "aws:SourceIp", "203.0.113.0/24"),
      warning,
      "`IpAddress`",
      when("IpAddress", "aws:SourceIp", "203.0.113.0/24"),
    ],
    [
      "with no Boolean",
      when("Bool", "aws:SecureTransport", "yes"),
      error,
      "`true` or `false`",
      when("Bool", "aws:SecureTransport", "true"),
    ],
    [
      "with both Booleans",
      when("Bool", "aws:SecureTransport", [true, false]),
      warning,
      "Keep the one",
      when("Bool", "aws:SecureTransport", [true]),
    ],
    [
      "with no number",
      when("NumericLessThan", "aws:MultiFactorAuthAge", "1h"),
      error,
      "a number",
      when("NumericLessThan", "aws:MultiFactorAuthAge", 3600),
    ],
    [
      "with no date",
      when("DateLessThan", "aws:CurrentTime", "31/12/2027"),
      error,
      "ISO 8601",
      when("DateLessThan", "aws:CurrentTime", "2027-12-31T00:00:00Z"),
    ],
    [
      "with a variable for a date",
      when("DateLessThan", "aws:CurrentTime", "$${aws:TokenIssueTime}"),
      error,
      "Policy variables",
      when("DateLessThan", "aws:CurrentTime", "1830211200"),
    ],
    [
      "with no range",
      when("IpAddress", "aws:SourceIp", "203.0.113.0/33"),
      error,
      "CIDR",
      when("IpAddress", "aws:SourceIp", ["203.0.113.0/32", "2001:db8::/32"]),
    ],
    [
      "with private addresses",
      when("IpAddress", "aws:SourceIp", "10.1.0.0/16"),
      error,
      "`aws:VpcSourceIp`",
      granting("s3:GetObject", "*", {
        Condition: {
          IpAddress: { "aws:VpcSourceIp": "10.1.0.0/16" },
          StringEquals: { "aws:SourceVpc": "vpc-1a2b3c4d" },
        },
      }),
    ],
    [
      "with an endpoint for a VPC",
      when("StringEquals", "aws:SourceVpc", "vpce-1a2b3c4d"),
      warning,
      "a VPC's id",
      when("StringEquals", "aws:SourceVpc", "vpc-1a2b3c4d"),
    ],
    [
      "with a zone for a Region",
      when("StringEquals", "aws:RequestedRegion", "eu-west-1a"),
      warning,
      "a Region",
      when("StringEquals", "aws:RequestedRegion", "eu-west-1"),
    ],
    [
      "with an alias for a key",
      when("StringEquals", kms, "alias/logs", "s3:PutObject"),
      warning,
      "a key's ARN",
      when("StringEquals", kms, `arn:aws:kms:eu-west-1:${ACCOUNT}:key/1234`, "s3:PutObject"),
    ],
    [
      "on a list with no qualifier",
      when("StringEquals", "aws:CalledVia", "athena.amazonaws.com"),
      note,
      "`ForAnyValue:StringEquals`",
      when("ForAnyValue:StringEquals", "aws:CalledVia", "athena.amazonaws.com"),
    ],
    [
      "on a key that the action lacks",
      when("StringLike", "s3:prefix", "home/*"),
      warning,
      "by their resources",
      granting("s3:GetObject", `${S3}/home/*`),
    ],
    [
      "on a service's organisation",
      fromService("aws:PrincipalOrgID"),
      warning,
      "`aws:SourceOrgID`",
      fromService("aws:SourceOrgID"),
    ],
  ]);

  verdicts({}, [
    ["with an unknown value is not judged", app, app + when("Bool", "aws:SecureTransport", "${var.x}")],
    ["may ask for a real asterisk", app, app + when("StringEquals", "aws:PrincipalTag/team", "a$${*}")],
    [
      "may mix private and public addresses",
      app,
      app + when("IpAddress", "aws:SourceIp", ["10.0.0.0/8", "203.0.113.7"]),
    ],
    [
      "may suit only one of its actions",
      app,
      app + when("StringLikeIfExists", "s3:prefix", "a/*", ["s3:ListBucket", "s3:GetObject"], "*"),
    ],
  ]);
});

describe("a resource", () => {
  const [error, warning, right] = ["error bad-resource", "warning bad-resource", on(queue("eu-west-1"))];

  advised([
    ["with no Region", on(queue("")), warning, "Fill in the resource's Region", right],
    ["with no account", on(queue("eu-west-1", "")), warning, "Fill in the resource's account", right],
    ["with a zone", on(queue("eu-west-1a")), warning, "Give a Region", right],
    ["with a short account", on(queue("eu-west-1", "12345678901")), error, "twelve digits", right],
    ["with a name for an account", on(queue("eu-west-1", "ACCOUNT_ID")), warning, "twelve digits", right],
    [
      "with an account that it never has",
      on(`arn:aws:route53::${ACCOUNT}:hostedzone/Z1`, "route53:GetHostedZone"),
      warning,
      "Leave the account empty",
      on("arn:aws:route53:::hostedzone/Z1", "route53:GetHostedZone"),
    ],
    [
      "that is a bucket in a Region",
      on("arn:aws:s3:eu-west-1::logs/*", "s3:GetObject"),
      warning,
      "Leave the Region empty",
      on(`${S3}/*`, "s3:GetObject"),
    ],
  ]);

  verdicts({}, [
    ["of AWS's own has no account", app, app + on("arn:aws:ssm:*::document/AWS-RunShellScript", "ssm:SendCommand")],
    ["with a placeholder is not judged", app, app + on(queue("$${REGION}", "$${ACCOUNT_ID}"))],
    ["with an unknown Region is not judged", app, app + on(queue("${var.x}"))],
    ["with capitals in its service is one finding", app, app + on(queue("eu-west-1", ACCOUNT, "SQS")), error],
  ]);
});

describe("a policy variable", () => {
  const home = (variable) => on(`${S3}/$${variable}/*`, "s3:GetObject");
  const [error, right] = ["error bad-variable", home("${aws:username}")];
  const unversioned = encoded({ Statement: [allow("s3:GetObject", `${S3}/$\${aws:username}/*`)] });

  advised([
    [
      "with no version",
      tf("aws_iam_role_policy", "p", { name: "p", role: "app", policy: unversioned }),
      error,
      "`2012-10-17`",
      right,
    ],
    ["that is not closed", home("${aws:username"), error, "Add the `}`", right],
    ["that is empty", home("${}"), error, "Name a condition key", right],
    ["with a space", home("${aws:user name}"), error, "Take the space out", right],
    ["with a bare default", home("${aws:username, nobody}"), error, "single quotes", home("${aws:username, 'nobody'}")],
  ]);
});

describe("a principal", () => {
  const [warning, malformed] = ["warning bad-principal", "error malformed-policy"];
  const pods = trusts({ Service: "pods.eks.amazonaws.com" });
  const ours = trusts({ AWS: arn("role/app") });
  const tagged = { ...ours, Condition: { StringEquals: { "aws:RequestTag/team": "a" } } };
  const tagging = (statement) => ({ ...statement, Action: ["sts:AssumeRole", "sts:TagSession"] });
  const tokens = trustsTokens({ sub: "repo:acme/site:ref:refs/heads/main" });
  const reading = (Principal) => bucketPolicy(allow("s3:GetObject", `${S3}/*`, { Principal }));
  const ec2 = trusting(trusts({ Service: "ec2.amazonaws.com" }));

  advised([
    ["that tags its sessions", trusting(pods), warning, "Add `sts:TagSession`", trusting(tagging(pods))],
    ["that must pass a tag", trusting(tagged), warning, "Add `sts:TagSession`", trusting(tagging(tagged))],
    [
      "with no token to give",
      trusting({ ...ours, Action: "sts:AssumeRoleWithSAML" }),
      warning,
      "allow `sts:AssumeRole`",
      trusting(ours),
    ],
    ["of another domain", trusting(trusts({ Service: "ec2.amazonaws.co" })), warning, "Correct the name", ec2],
    ["of no domain", trusting(trusts({ Service: "ec2" })), malformed, "`service.amazonaws.com`", ec2],
    [
      "that is no provider",
      trusting({ ...tokens, Principal: { Federated: "github" } }),
      warning,
      "the ARN of the OIDC",
      trusting(tokens),
    ],
    ["that is a provider, on a bucket", reading(tokens.Principal), warning, "Name that role", reading(ours.Principal)],
    ["that is a group", trusting(trusts({ AWS: arn("group/ops") })), malformed, "role or user", trusting(ours)],
    ["with no type", trusting(trusts(arn("role/app"))), malformed, "`{ AWS = … }`", trusting(ours)],
    [
      "left out of a trust policy",
      trusting(ours, { Effect: "Deny", Action: "sts:AssumeRole", NotPrincipal: ours.Principal }),
      malformed,
      "`NotPrincipal`",
      trusting(ours),
    ],
    [
      "that is the new role itself",
      trusting(trusts({ AWS: arn("role/new") })),
      "error missing-principal",
      "`aws:PrincipalArn`",
      trusting(trusts({ AWS: arn("root") }, { ArnEquals: { "aws:PrincipalArn": arn("role/new") } })) +
        inline("new", "self", allow("sts:AssumeRole", arn("role/new"))),
    ],
    [
      "that is any repository's main branch",
      trusting(trustsTokens({ ref: "refs/heads/main" })),
      "warning open-trust",
      `${GITHUB}:sub`,
      trusting(tokens),
    ],
  ]);

  verdicts({}, [
    [
      "may be the role itself once that exists",
      ec2,
      trusting(trusts({ Service: "ec2.amazonaws.com", AWS: arn("role/new") })),
    ],
    [
      "may be tied to an owner by its id",
      "",
      trusting(trustsTokens({ repository_owner_id: "4711", ref: "refs/heads/main" })),
    ],
  ]);
});

describe("a document", () => {
  const malformed = "error malformed-policy";

  advised([
    [
      "with a dash from a word processor",
      on(`${S3}/a–b`, "s3:GetObject"),
      malformed,
      "U+2013",
      on(`${S3}/a-é`, "s3:GetObject"),
    ],
    [
      "with a Region in an IAM ARN",
      on(`arn:aws:iam:eu-west-1:${ACCOUNT}:role/app`, "iam:GetRole"),
      malformed,
      "no Region",
      on(arn("role/app"), "iam:GetRole"),
    ],
    [
      "with no partition",
      on("arn::s3:::logs/*", "s3:GetObject"),
      malformed,
      "partition",
      on(`${S3}/*`, "s3:GetObject"),
    ],
    [
      "with NullIfExists",
      when("NullIfExists", "aws:TokenIssueTime", "true"),
      malformed,
      "`NullIfExists`",
      when("Null", "aws:TokenIssueTime", "true"),
    ],
    [
      "with a list in a list",
      when("StringEquals", "aws:username", [["a", "b"]]),
      malformed,
      "among the values",
      when("StringEquals", "aws:username", ["a", "b"]),
    ],
  ]);

  verdicts({}, [
    [
      "on a bucket may have any character",
      app,
      app + bucketPolicy(allow("s3:GetObject", `${S3}/a–b`, { Principal: { AWS: ACCOUNT } })),
    ],
  ]);
});

describe("one of AWS's own policies", () => {
  const holding = (name) => attach("app", awsPolicy(name), "it");
  const [error, warning] = ["error missing-object", "warning missing-object"];
  const logging = "service-role/AWSLambdaBasicExecutionRole";

  advised([
    ["without its path", holding("AWSLambdaBasicExecutionRole"), error, awsPolicy(logging), holding(logging)],
    [
      "with a path that it lacks",
      holding("service-role/AmazonS3ReadOnlyAccess"),
      error,
      awsPolicy("AmazonS3ReadOnlyAccess"),
      holding("AmazonS3ReadOnlyAccess"),
    ],
    [
      "misspelt",
      holding("AmazonS3ReadOnlyAcess"),
      error,
      awsPolicy("AmazonS3ReadOnlyAccess"),
      holding("AmazonS3ReadOnlyAccess"),
    ],
    [
      "that may be a later version",
      holding("AWSCompromisedKeyQuarantineV9"),
      warning,
      "newer than",
      holding("AWSCompromisedKeyQuarantineV3"),
    ],
  ]);

  verdicts({}, [
    [
      "that is retired stays where it is attached",
      app + holding("AWSLambdaFullAccess"),
      app + holding("AWSLambdaFullAccess") + on(queue("*")),
    ],
  ]);

  const live = [iamEntry("role", ACCOUNT, "role/app", [], { path: "/" })];
  const newer = iamEntry("policy", ACCOUNT, "aws-policy/AmazonS3ReadOnlyAcess", [], { path: "/" });

  verdicts({}, [
    [
      "that IAM has is right, whatever the list says",
      app,
      app + holding("AmazonS3ReadOnlyAcess"),
      [],
      [],
      { live: [...live, newer] },
    ],
    ["that IAM lacks is an error", app, app + holding("AmazonNewThingAccess"), error, [], { live }],
  ]);

  it("is never refused, and has no error", async () => {
    const errors = [];
    for (const { path, name } of managedPolicies().values()) {
      const document = managedDocument(awsPolicy(path.slice(1) + name));
      const { statements, version } = parsePolicy(document);
      errors.push(...validatePolicy(document, { type: "identity" }));
      for (const statement of statements) {
        const mistakes = [
          ...(await conditionMistakes(statement)),
          ...(await resourceMistakes(statement)),
          ...variableMistakes(statement, version),
        ];
        errors.push(...mistakes.filter(({ severity }) => severity === "error"));
      }
    }
    expect(errors).toEqual([]);
  });
});

describe("the actor", () => {
  const [error, warning] = ["error resource-policy-lockout", "warning resource-policy-lockout"];
  const session = `arn:aws:sts::${ACCOUNT}:assumed-role/deployer/ci`;
  const allBut = (AWS, Condition) => bucketPolicy(deny("s3:*", [S3, `${S3}/*`], { NotPrincipal: { AWS }, Condition }));
  const exempt = { ArnNotLike: { "aws:PrincipalArn": DEPLOYER } };
  const own = (...actions) => allow(actions, "*", { Principal: { AWS: DEPLOYER } });
  const reads = ["kms:GetKeyPolicy", "kms:DescribeKey", "kms:GetKeyRotationStatus", "kms:ListResourceTags"];
  const options = { actors: [DEPLOYER] };

  advised(
    [
      ["as a role alone in NotPrincipal", allBut(DEPLOYER), error, "its session", allBut(DEPLOYER, exempt)],
      [
        "with its account and no session",
        allBut([DEPLOYER, ACCOUNT]),
        warning,
        "its session",
        allBut([DEPLOYER, ACCOUNT, session]),
      ],
      [
        "with no reads of its key",
        key(own("kms:PutKeyPolicy")),
        warning,
        "Allow the actor `kms:GetKeyPolicy`",
        key(own("kms:PutKeyPolicy", ...reads)),
      ],
      [
        "with no rights to its key",
        key(own("kms:Decrypt")),
        error,
        "`kms:Describe*`",
        key(own("kms:PutKeyPolicy", "kms:Describe*", "kms:Get*", "kms:List*")),
      ],
    ],
    options,
  );

  const mayDeny = deny("kms:GetKeyPolicy", "*", {
    Principal: "*",
    Condition: { StringEquals: { "aws:PrincipalTag/team": "a" } },
  });
  const admin = role("deployer") + attach("deployer", awsPolicy("AdministratorAccess"));

  verdicts(options, [
    [
      "is told only of what is denied for certain",
      "",
      key(OWN_KEY, mayDeny, deny("kms:DescribeKey", "*", { Principal: "*" })),
      warning,
      ["A deny of `kms:DescribeKey` matches"],
    ],
    [
      "is not told to edit a policy of AWS's",
      admin,
      admin + attach("deployer", awsPolicy("AWSDenyAll")),
      "error iam-lockout",
      ["Keep `AWSDenyAll` off it"],
    ],
  ]);
});

describe("a key written twice", () => {
  const [user, team] = ['"aws:username": "a"', '"aws:PrincipalTag/team": "b"'];
  const json = (condition) =>
    `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*", "Condition": {${condition}}}]}`;
  const [twice, once] = [
    json(`"StringEquals": {${user}}, "StringEquals": {${team}}`),
    json(`"StringEquals": {${user}, ${team}}`),
  ];
  const holding = (policy) => tf("aws_iam_role_policy", "p", { name: "p", role: "app", policy });
  const spellings = {
    "in jsonencode": (text) => holding(expression(`jsonencode(${text})`)),
    "in a local": (text) => `locals {\n  p = ${text}\n}\n${holding(expression("jsonencode(local.p)"))}`,
    "in JSON text": holding,
  };

  advised(
    Object.entries(spellings).map(([name, spell]) => [
      name,
      spell(twice),
      "warning repeated-key",
      "`StringEquals` once",
      spell(once),
    ]),
  );

  it("is found when only the file of the local is edited", async () => {
    const files = (text) => ({
      "policy.tf": holding(expression("jsonencode(local.elsewhere)")),
      "locals.tf": `locals {\n  elsewhere = ${text}\n}\n`,
    });
    expect(raised(await plan(files(twice), files(once)))).toEqual([]);
    expect(raised(await plan(files(once), files(twice)))).toEqual(["warning repeated-key"]);
  });
});
