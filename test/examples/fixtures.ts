import { allowing, object, TRUST, upjet } from "../support/manifests.ts";

export const RANDOM = "${Rand.RFC1123Subdomain}";
const labels = { example: "shop" };
const selector = { matchLabels: labels };
export const marked = (annotations = {}) => ({ metadata: { labels, annotations } });

export const role = (name = "checkout", fields = {}, annotations = {}) =>
  upjet("Role", name, { assumeRolePolicy: JSON.stringify(TRUST), ...fields }, marked(annotations));
export const policy = (name = "orders", fields = {}, annotations = {}) =>
  upjet("Policy", name, { policy: JSON.stringify(allowing("sqs:SendMessage")), ...fields }, marked(annotations));
export const attached = (fields = { policyArnSelector: selector }, annotations = {}) =>
  upjet("RolePolicyAttachment", "orders", { roleSelector: selector, ...fields }, marked(annotations));
export const inline = (name, action = "sqs:ListQueues") => ({
  inlinePolicy: [{ name, policy: JSON.stringify(allowing(action)) }],
});
export const updating = (fields, kind = "role") => ({
  "meta.upbound.io/example-id": `iam/v1beta1/${kind}`,
  "uptest.upbound.io/update-parameter": JSON.stringify(fields),
});

export const gcp = (...rest) => object("storage.gcp.upbound.io", ...rest);
export const bucket = (fields = {}) => gcp("Bucket", `assets-${RANDOM}`, { location: "EU", ...fields }, marked());
export const onBucket = (kind, fields) => gcp(kind, "grant", { bucketSelector: selector, ...fields }) + bucket();
export const lake = (...rest) => object("lakeformation.aws.upbound.io", ...rest);
export const glue = (...rest) => object("glue.aws.upbound.io", ...rest);

const user = upjet("User", `clerk-${RANDOM}`, {}, marked());
const group = upjet("Group", `staff-${RANDOM}`, { path: "/shop/" }, marked());

/** In the shapes that the providers' own examples have. */
export const IAM_EXAMPLES = {
  "role.yaml": role() + attached() + policy(),
  "inline.yaml": role("checkout", inline("queues"), updating(inline("topics", "sns:ListTopics"))),
  "policy.yaml": policy("orders", { path: "/shop/" }),
  "role-policy.yaml":
    upjet("RolePolicy", "queues", { roleSelector: selector, policy: JSON.stringify(allowing("sqs:List*")) }) + role(),
  "issuer.yaml": upjet("OpenIDConnectProvider", "builds", {
    url: "https://builds.example.com",
    clientIdList: ["deploy"],
    thumbprintList: ["ab".repeat(20)],
  }),
  "user.yaml": [
    user,
    group,
    policy(),
    upjet("AccessKey", "clerk", { userSelector: selector }),
    upjet("GroupMembership", "staff", { name: "staff", groupSelector: selector, userSelector: selector }),
    upjet("GroupPolicyAttachment", "staff", { groupSelector: selector, policyArnSelector: selector }),
    upjet("UserPolicyAttachment", "clerk", { userSelector: selector, policyArnSelector: selector }),
  ].join(""),
  "membership.yaml":
    upjet("UserGroupMembership", "clerk", { groupSelector: selector, userSelector: selector }) + user + group,
};

export const LAKE_EXAMPLE = [
  role(),
  glue("CatalogDatabase", "sales", { region: "us-east-1" }),
  glue("CatalogTable", "orders", {
    region: "us-east-1",
    databaseNameRef: { name: "sales" },
    storageDescriptor: [{ columns: [{ name: "total", type: "string" }] }],
  }),
  lake("Permissions", "read", {
    region: "us-east-1",
    principal: "arn:aws:iam::123456789012:role/checkout",
    permissions: ["SELECT"],
    table: [{ databaseName: "sales", name: "orders" }],
  }),
].join("");

/** Makes a write in every phase that writes, to each service. */
export const EVERY_SERVICE = [
  LAKE_EXAMPLE.replace(role(), role("checkout", inline("queues"), updating(inline("topics", "sns:ListTopics")))),
  attached(),
  policy(),
  user,
  group,
  upjet("UserGroupMembership", "clerk", { groupSelector: selector, userSelector: selector }),
  onBucket("BucketIAMMember", { role: "roles/storage.objectViewer", member: "projectViewer:acme-data" }),
].join("");
