import { describe } from "vitest";
import { iamEntry } from "../../src/services/aws/iam/model.ts";
import { awsPolicy, roleArn } from "../support/manifests.ts";
import { ACCOUNT } from "../support/plan.ts";
import { verdicts } from "../support/verdicts.ts";
import { allow, attach, inline, role, trusts } from "./terraform.ts";

const unread = (version) => `module "roles" {\n  source = "acme/roles/aws"\n  version = "${version}"\n}\n`;
const grant = inline("app", "work", allow("sqs:SendMessage"));
const trust = role("next", [trusts({ AWS: roleArn("app") })]);
const [OLD, NEW] = ["1.0.0", "2.0.0"].map(unread);
const BOTH_UNCHECKED = ["unchecked", "unchecked"];

describe("live, an object that the cloud lacks", () => {
  verdicts({ live: [] }, [
    ["may come from a new module that is not read", "", NEW + grant, BOTH_UNCHECKED],
    ["may come from a new version of one", OLD, NEW + grant, BOTH_UNCHECKED],
    ["does not come from one that was applied before", OLD, OLD + grant, "error missing-object"],
    ["does not come from one that is deleted", OLD, grant, ["error missing-object", "unchecked"]],
    ["may be a principal that such a module creates", "", NEW + trust, BOTH_UNCHECKED],
    ["is a missing principal beside one that was applied before", OLD, OLD + trust, "error missing-principal"],
    [
      "does not come from one in `manage`",
      "",
      NEW + grant,
      ["error missing-object", "unchecked"],
      [],
      { mode: "manage" },
    ],
    [
      "does not come from one if it is AWS's own policy",
      "",
      NEW + attach("app", awsPolicy("StorageReader")),
      ["error missing-object", "unchecked"],
      [],
      { live: [iamEntry("role", ACCOUNT, "role/app", [], { path: "/" })] },
    ],
  ]);
});
