import { expect, test } from "vitest";
import { awsPolicy, contrib, tf, tfAttachment } from "../support/manifests.ts";
import { plan } from "../support/plan.ts";

const FULL = awsPolicy("AmazonS3FullAccess");
const grant = (name, roleName) => contrib("RolePolicyAttachment", name, { roleName, policyArn: FULL });

const UNREHEARSED = {
  "chart/templates/a.yaml": (role) => `{{- if .Values.on }}\n${grant("b", role)}{{- end }}\n`,
  "ack/role.yaml": (role) =>
    `apiVersion: iam.services.k8s.aws/v1alpha1\nkind: Role\nmetadata: { name: ${role} }\nspec: { policies: ["${FULL}"] }\n`,
  "awscc/main.tf": (role) => tf("awscc_iam_role", "a", { role_name: role, managed_policy_arns: [FULL] }),
  "modules/uncalled/main.tf": (role) => tfAttachment("a", role, FULL),
};

test.each(Object.entries(UNREHEARSED))(
  "an untouched %s withholds only the revoke that it names",
  async (file, text) => {
    const beside = async (role) => {
      const others = { [file]: text(role), "chart/Chart.yaml": "apiVersion: v2\nname: c\n" };
      return (await plan({ ...others, "a.yaml": grant("a", "reports") }, others, { mode: "manage" })).operations;
    };
    expect(await beside("reports")).toMatchObject([{ withheld: expect.stringContaining(file) }]);
    expect(await beside("reports-old")).toMatchObject([{ action: "remove", withheld: undefined }]);
  },
);
