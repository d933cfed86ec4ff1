import { attachment, iamEntry } from "../../../src/services/aws/iam/model.ts";
import { attach, role, trusts } from "../../rules/terraform.ts";
import { awsPolicy } from "../../support/manifests.ts";
import { ACCOUNT } from "../../support/plan.ts";

export const ADMIN = awsPolicy("AdministratorAccess");
export const LAMBDA = trusts({ Service: "lambda.amazonaws.com" });
export const PULL_REQUEST = "repo:example/shop:pull_request";
export const MAIN = "repo:example/shop:ref:refs/heads/main";

/** The administrator role `ops`. */
export const ops = (...trust) => role("ops", trust) + attach("ops", ADMIN);

const documentOf = (...Statement) => ({ Version: "2012-10-17", Statement });

/** The live entries of a role. Each policy is an ARN, or a statement for the inline policy `work`. */
export const liveRole = (name, trust, ...policies) => [
  iamEntry("role", ACCOUNT, `role/${name}`, [], { path: "/" }),
  iamEntry("trust", ACCOUNT, `role/${name}`, [], documentOf(trust)),
  ...policies.map((policy) =>
    typeof policy === "string"
      ? attachment(ACCOUNT, `role/${name}`, policy)
      : iamEntry("inline-policy", ACCOUNT, `role/${name}`, ["work"], documentOf(policy)),
  ),
];
