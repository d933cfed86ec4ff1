import { describe, expect, it } from "vitest";
import { BLOCK_NAMES, bucketPolicy as livePolicy, publicBlock } from "../../src/services/aws/s3/model.ts";
import { expression, tf } from "../support/manifests.ts";
import { actions, gained, lost, object } from "../support/permissions.ts";
import { ACCOUNT } from "../support/plan.ts";
import { planOf, verdicts } from "../support/verdicts.ts";
import { allow, bucketPolicy, document, role, S3, variables } from "./terraform.ts";

const app = role("app");
const reading = (Principal) => allow("s3:GetObject", `${S3}/*`, { Principal });
const [open, own] = [bucketPolicy(reading("*")), bucketPolicy(reading({ AWS: ACCOUNT }))];
const block = (settings, name = "logs") =>
  tf("aws_s3_bucket_public_access_block", name, { bucket: "logs", ...settings });
const everything = Object.fromEntries(BLOCK_NAMES.map((name) => [name, true]));
const [full, aclsOnly] = [block(everything), block({ block_public_acls: true, ignore_public_acls: true })];
const [refused, overridden] = ["error public-access-prevention", "warning public-access-prevention"];

describe("a public access block", () => {
  verdicts({}, [
    ["raises nothing on a private bucket", own, own + full],
    ["refuses a public policy, which is then not public", full + own, full + open, refused, "refuses"],
    ["overrides a public policy that is in place", open, open + full, overridden, "overrides"],
    [
      "races a public policy that comes with it",
      app,
      app + open + block({ block_public_policy: true }),
      ["warning public-access", overridden],
      "may refuse",
    ],
    ["of ACLs alone lets a public policy through", aclsOnly, aclsOnly + open, "warning public-access"],
    ["makes the bucket public by going", open + full, open, "warning public-access"],
    ["does not refuse the policy that it is lifted for", full + own, aclsOnly + open, "warning public-access"],
    [
      "with an unknown setting is not relied on",
      variables("on") + block({ restrict_public_buckets: "${var.on}" }),
      variables("on") + block({ restrict_public_buckets: "${var.on}" }) + open,
      "warning public-access",
    ],
    ["can be lost to a change of address", full, block(everything, "other"), "warning still-declared"],
    [
      "stays when it is not to be destroyed",
      app + block({ ...everything, skip_destroy: true }),
      app,
      "warning retained",
    ],
  ]);

  verdicts({ live: [publicBlock(ACCOUNT, "logs", () => true)] }, [
    ["that only the cloud has refuses a public policy", "", open, refused],
    ["that is overwritten on purpose strips nothing", "", aclsOnly],
  ]);

  const objects = { pattern: `${S3}/*`, short: "bucket `logs`" };
  const getObject = actions("s3", "read", ["GetObject"], [objects], { readsData: true });

  it("that is lifted shows who gains, from a policy that only the cloud has", async () => {
    const document = { Version: "2012-10-17", Statement: [reading("*")] };
    const live = [publicBlock(ACCOUNT, "logs", () => true), livePolicy(ACCOUNT, "logs", document)];
    expect((await planOf(full, aclsOnly, { live })).permissionChanges).toEqual([
      gained({ type: "anyone" }, getObject),
      ...["block_public_policy", "restrict_public_buckets"].map((name) =>
        gained(object("S3 bucket", "logs"), { type: "restricted-by-setting", name }),
      ),
    ]);
  });

  it("that arrives is a change, and a loss only for the public", async () => {
    expect(await planOf(own, own + full)).toMatchObject({
      changes: [{ now: "no", after: "yes" }],
      permissionChanges: [],
    });
    expect((await planOf(open, open + full)).permissionChanges).toEqual([lost({ type: "anyone" }, getObject)]);
  });
});

describe("the block that a new bucket has", () => {
  const bucket = (fields = {}) => tf("aws_s3_bucket", "logs", { bucket: "logs", ...fields });
  const policy = document(reading("*"));
  const BLOCK = "aws_s3_bucket_public_access_block.logs";
  const waitingFor = (first) =>
    tf("aws_s3_bucket_policy", "logs", { bucket: "logs", policy, depends_on: [expression(first)] });
  const ordered = waitingFor(BLOCK);
  const pause = tf("time_sleep", "pause", { depends_on: [expression(BLOCK)] });
  const optional = `variable "wanted" {}\n${aclsOnly.replace("{", "{\ncount = var.wanted ? 1 : 0")}`;
  const imported = 'import {\n  to = aws_s3_bucket.logs\n  id = "logs"\n}\n';
  const exposed = "warning public-access";

  verdicts({}, [
    ["refuses a public policy", app, app + bucket() + open, refused, ["Every new bucket"]],
    ["refuses the bucket's own policy, whatever lifts it later", app, app + bucket({ policy }) + aclsOnly, refused],
    ["refuses it for certain when it is declared too", app, app + bucket() + full + open, refused],
    [
      "races a policy that does not wait",
      app,
      app + bucket() + aclsOnly + open,
      [exposed, overridden],
      ["`depends_on`"],
    ],
    ["lets through one that waits, as is advised", app, app + bucket() + aclsOnly + ordered, exposed],
    [
      "lets through one that waits by way of another resource",
      app,
      app + bucket() + aclsOnly + pause + waitingFor("time_sleep.pause"),
      exposed,
    ],
    [
      "lets through one that waits for an instance of an unknown count",
      app,
      app + bucket() + optional + waitingFor(`${BLOCK}[0]`),
      exposed,
    ],
    ["lets a private policy through", app, app + bucket() + own],
    ["is not presumed of an older bucket", bucket(), bucket() + open, exposed],
    ["is not presumed of an imported one", app, app + bucket() + imported + open, exposed],
  ]);
});

describe("S3 takes a policy for public", () => {
  const from = (operator, key, value) =>
    full + bucketPolicy({ ...reading("*"), Condition: { [operator]: { [key]: value } } });

  verdicts({}, [
    ["with a pattern for its VPC", full, from("StringLike", "aws:SourceVpc", "vpc-*"), refused],
    ["with a range wider than /8", full, from("IpAddress", "aws:SourceIp", "0.0.0.0/1"), refused],
    ["but not with one VPC", full, from("StringLike", "aws:SourceVpc", "vpc-1a2b3c4d")],
    ["but not with a narrow range", full, from("IpAddress", "aws:SourceIp", "203.0.113.0/24")],
  ]);
});
