import { attachment, iamEntry } from "../../../src/services/aws/iam/model.ts";
import { managed, QUEUE } from "../../github/manifests.ts";
import { DEFAULT_TRUST } from "../../stand-ins/clouds.ts";
import { ACCOUNT } from "../../stand-ins/world.ts";

export const documentOf = (action: string) => ({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: action, Resource: "arn:aws:s3:::ledger/*" }],
});

export function terraform(action: string) {
  return `resource "aws_iam_role" "etl" {
  name               = "etl"
  assume_role_policy = jsonencode(${JSON.stringify(DEFAULT_TRUST)})
}

resource "aws_iam_role_policy" "ledger" {
  name   = "ledger"
  role   = aws_iam_role.etl.name
  policy = jsonencode(${JSON.stringify(documentOf(action))})
}
`;
}

/** Role `reports` has `policy` and role `etl` has `action`. Role `audit` has a policy that no manifest declares. */
export function cloudWith(policy: string, action: string) {
  return [
    attachment(ACCOUNT, "role/reports", managed(policy)),
    attachment(ACCOUNT, "role/audit", managed(QUEUE)),
    iamEntry("inline-policy", ACCOUNT, "role/etl", ["ledger"], documentOf(action)),
  ];
}
