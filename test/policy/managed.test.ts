import { expect, test } from "vitest";
import { managedPolicies, presumedPolicy } from "../../src/policy/managed.ts";

const actionsOf = (arn) => presumedPolicy(arn)?.statements.flatMap(({ actions = [] }) => actions);

test("a managed policy has AWS's document, whatever the case of its name", () => {
  const actions = ["logs:CreateLogGroup", "logs:CreateLogStream", "logs:PutLogEvents"];
  expect(actionsOf("arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole")).toEqual(actions);
  expect(actionsOf("arn:aws:iam::aws:policy/service-role/awslambdabasicexecutionrole")).toEqual(actions);
});

test.each(["arn:aws:iam::aws:policy/NoSuchPolicy", "arn:aws:iam::123456789012:policy/AdministratorAccess"])(
  "nothing is presumed of %s",
  (arn) => expect(presumedPolicy(arn)).toBeUndefined(),
);

test("in another partition the document names that partition's resources", () => {
  const policy = presumedPolicy("arn:aws-us-gov:iam::aws:policy/IAMUserChangePassword");
  expect(policy.statements[0].resources[0]).toMatch(/^arn:aws-us-gov:iam::/);
});

test("every listed policy can be read", () => {
  const listings = [...managedPolicies().values()];
  expect(listings.length).toBeGreaterThan(1500);
  const empty = listings.filter(
    ({ path, name }) => !presumedPolicy(`arn:aws:iam::aws:policy${path}${name}`).statements[0],
  );
  expect(empty).toEqual([]);
});
