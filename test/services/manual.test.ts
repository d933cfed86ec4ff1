import { expect, test } from "vitest";
import { groupBy } from "../../src/core/collections.ts";
import { resourceTypeFor, resourceTypes } from "../../src/services/resource-types.ts";
import { KNOWN_CHANGES } from "../conformance/providers/cases.ts";
import { sampleChanges } from "../conformance/providers/sample.ts";
import { organizationRows } from "../conformance/resource-types/organization-rows.ts";
import { ROWS } from "../conformance/resource-types/rows.ts";
import { samplePairs } from "../conformance/simulation/generator.ts";
import { terraformOf } from "../conformance/simulation/manifests.ts";

const INTRODUCTION = `# Supported resources

This page is generated from the resource types. [Terraform](terraform.md), [Crossplane](crossplane.md) and
[ACK and Config Connector](controllers.md) say how they are read. Any other type that holds access is listed as unchecked when a change touches it.

Latchkey writes IAM other than access keys and login profiles, Lake Formation grants and settings, and a Cloud Storage bucket's bindings and ACLs. It only reviews
the rest. Google IAM is read live for buckets, projects, service accounts and BigQuery datasets; other Google targets are simulated
against base. The \`acl\` of an \`aws_s3_bucket\` is unchecked unless it is \`private\`.

A queue, topic, secret, repository, event bus, function, bucket, vault, table, stream, log destination or search domain is read for its own policy, and
because destroying it takes along all the access that is on it. The tables list the settings that replace one, some only in one
direction, as when a domain's encryption is turned off. An edit that depends on an unknown value is unchecked. Since AWS provider 6, a
resource whose region changes is replaced too. A domain's new engine version replaces it if that is older, and is
unchecked unless it is a step that AWS is known to upgrade in place.

An EKS cluster is read because its access entries, their policies and its pod identities go with it. A live plan lists those that no
manifest declares. The entries of nodes and of EKS's own role are taken to come back. An add-on's pod identities come back if it is
replaced too, as when it names the cluster by \`id\`. EKS chooses their namespace, so a plan writes \`NAMESPACE\` for it.
An administrator's entry comes back if the cluster makes its creator one and that is the only actor. Where it may, its loss is a warning.
The loss of \`aws-auth\` is unchecked where the project declares the cluster's nodes. A cluster's \`access_config\` is unchecked.

A Lambda permission or URL, a KMS grant and an S3 ACL are shown as the policy statements that they amount to.
They count in guards and in \`latchkey who-can\`, as does the ACL of a Cloud Storage object that a manifest names.
Only the functions that manifests name are read, since a listing would hold every function's environment variables.
An id that is generated, as a grant's is, is matched with the one live entry that says the same.

Upjet's Bucket, Function, Repository, Bus, Vault, Table, Stream, Destination, Domain and EKS Cluster are read only for what is destroyed with them, and a Domain
for its VPC. The rest of such a manifest, such as a function's role, is [searched](unchecked.md).

A log destination keeps its policy when the policy's resource is deleted.

An EFS file system with no policy lets in every client that reaches a mount target, and is compared as such. A search domain in a
VPC is not reported as public or as open to another account, since its security groups decide who can connect.

A Google service account that is made again has a new id, so the grants to it are reported as lost. A declared key is matched
with a live one only if the account has just one. A key with \`public_key_data\` is unchecked in Terraform.

A permission that a Google custom role gains or loses is shown for each member that keeps the role. A project's roles are read
live, and an organization's are not. Permissions are checked for their form, and not against Google's list.

A BigQuery dataset's \`access\` list and its IAM policy are one set of bindings. A view, routine or dataset that may read it is
shown with the role \`authorized\`, which every write by a \`google_bigquery_dataset_iam_*\` resource removes. Roles and
addresses in the list are compared as the current provider does, so an old one's diff on \`roles/bigquery.dataViewer\` is not reported.

An object's ACL is read live only for the objects that manifests name. That takes \`storage.objects.get\`, which also allows reading
their data, so the default roles leave it out, and a change to such an ACL is unchecked in a live plan. To check it, grant the
[optional role](../config/policies/google-object-acls.yaml) on that bucket. An upload that resets
an ACL is [unchecked](unchecked.md#what-is-listed). Whoever loses \`OWNER\` is assumed not to be the object's owner, who would keep it.

Of a Dataform repository, its workflow configs and a Workflows workflow, only the service account is simulated. It is read live
where the resource or its provider gives the region. \`workflows.workflows.get\` also allows reading a workflow's source and
environment variables, and Google has no narrower permission. Without it, a change to a workflow's service account is unchecked.

A workload identity provider for GitHub, GitLab.com or HCP Terraform is \`open-trust\` unless every alternative of its condition
tests a claim that names a customer, and does more than exclude some. Deleted pools and providers are not read, so a new one whose id was deleted in the last 30 days is not reported.

A Kubernetes ConfigMap type is simulated only where its \`metadata\` spells out the name \`aws-auth\`. That map is never read
live, and is taken to belong to the cluster whose node groups its project declares. Kubernetes RBAC is not evaluated.

Of a service or resource control policy, the denies are compared and checked against the actors. What is newly denied, or no
longer, is shown for the account, unit or root that the policy is attached to. A change to its allows is unchecked. So is a deny on a
unit that would shut an actor out, unless the actor's place in the tree is read live. Paths to administrator
ignore control policies.

A type's basis is \`observed\` if the conformance tests apply changes to it with the real provider and compare the result
with Latchkey's plan ([Accuracy](accuracy.md)). It is \`source\` if its behaviour is read from the provider's source and from bug
reports. No controller is run, so every Kubernetes kind is \`source\`.

Each table gives the fields whose edit does not converge in place.

| outcome | what happens |
| --- | --- |
| replaced | The old grant is removed and the new one made. |
| renamed | The object takes its access along to the new name. |
| leaked | The new grant is made and the old one stays. |
| ignored | Nothing happens, and the resource looks healthy. |
| refused | Nothing happens, to any field, and the resource reports an error. |
| loops | Nothing happens, and the tool tries again for ever. |
`;

const GOOGLE_IAM = ["policy", "binding", "member"].map((kind) => [
  `google_*_iam_${kind}`,
  resourceTypeFor("terraform", `google_pubsub_topic_iam_${kind}`),
]);

function table(heading, types, basisOf = (_resourceType) => "source") {
  const edits = (resourceType) =>
    [...groupBy(Object.entries(resourceType.edits), ([, outcome]) => outcome)]
      .map(([outcome, fields]) => `${outcome}: ${fields.map(([field]) => `\`${field}\``).join(", ")}`)
      .join("; ");
  const lines = types
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([type, resourceType]) => `| \`${type}\` | ${basisOf(resourceType)} | ${edits(resourceType)} |\n`);
  return `\n## ${heading}\n\n| type | basis | edits |\n| --- | --- | --- |\n${lines.join("")}`;
}

test("the manual lists the supported types as the code has them (run with -u to write it)", async () => {
  const page = [
    INTRODUCTION,
    table("Terraform and OpenTofu", [...resourceTypes("terraform"), ...GOOGLE_IAM], ({ basis = "source" }) => basis),
    table("Crossplane, upjet providers, cluster-scoped and namespaced", [...resourceTypes("upjet")]),
    table("Crossplane, community AWS provider", [...resourceTypes("contrib")]),
    table("ACK", [...resourceTypes("ack")]),
    table("Config Connector", [...resourceTypes("configConnector")]),
  ];
  await expect(page.join("")).toMatchFileSnapshot("../../docs/resources.md");
});

test("the types that are marked as observed are those that the comparisons apply", () => {
  const texts = [
    ...[...KNOWN_CHANGES, ...sampleChanges(1, 100)].flatMap(({ base, head }) => [base, head]),
    ...Object.values(organizationRows("first", "second", "store")).flat(),
    ...samplePairs(1, 200).flatMap(({ base, head }) =>
      [base, head].flatMap((side) => Object.values(terraformOf(side, ""))),
    ),
  ];
  const applied = new Set(texts.flatMap((text) => text.match(/(?<=^resource ")\w+/gm) ?? []));
  for (const { name } of ROWS) applied.add(name.split(":")[0]);
  const names = (test) => [...resourceTypes("terraform")].filter(test).map(([type]) => type);
  expect(names(([, { basis }]) => basis === "observed")).toEqual(names(([type]) => applied.has(type)));
});
