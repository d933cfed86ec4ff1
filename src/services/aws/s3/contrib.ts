import type { Claim } from "../../../core/claim.ts";
import type { Fields } from "../../../core/fields.ts";
import { asList, documentValue, isList, isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { hasSymbol, symbol } from "../../../core/symbol.ts";
import { contribGroup } from "../../dialects/contrib.ts";
import { externalNameOf, iamArnOf } from "../../dialects/crossplane.ts";
import { resourcePolicyClaim } from "../policy-rewrites.ts";
import { bucketPolicy } from "./model.ts";

const VALUE_FIELDS = ["stringValue", "dateValue", "numericValue", "booleanValue", "listValue"];

function defined(object: Record<string, Json | undefined>): JsonObject {
  return Object.fromEntries(
    Object.entries(object).filter(
      (pair): pair is [string, Json] => pair[1] !== undefined && !(isList(pair[1]) && pair[1].length === 0),
    ),
  );
}

const objects = (value: Json | undefined) => asList(value).filter(isObject);
/** The symbols that stand where an object, or a list of them, should be. */
const unknowns = (value: Json | undefined) => asList(value).filter((item) => !isObject(item) && hasSymbol(item));

function principal(value: Json | undefined): Json | undefined {
  if (!isObject(value)) return value;
  if (value.allowAnon === true) return "*";
  const AWS = [
    ...objects(value.awsPrincipals).flatMap((item) => item.iamUserArn ?? item.iamRoleArn ?? item.awsAccountId ?? []),
    ...unknowns(value.awsPrincipals),
    ...unknowns(value.allowAnon),
  ];
  return defined({ AWS, Service: value.service, Federated: value.federated });
}

function condition(value: Json | undefined): Json | undefined {
  const open = [value, ...objects(value).map((item) => item.conditions)].flatMap(unknowns);
  if (open.length > 0) return symbol("condition", value);
  const operators = objects(value).map((item) => {
    const tests = objects(item.conditions).map((test) => [
      test.key,
      VALUE_FIELDS.map((field) => test[field]).find((v) => v !== undefined),
    ]);
    return [item.operatorKey, Object.fromEntries(tests)];
  });
  return operators.length > 0 ? Object.fromEntries(operators) : undefined;
}

/** The community provider's structured S3 policy, as the document that it sends. */
function structuredPolicy(policy: Json): Json {
  if (!isObject(policy)) return policy;
  const known = objects(policy.statements).map((statement) =>
    defined({
      Sid: statement.sid,
      Effect: statement.effect,
      Principal: principal(statement.principal),
      NotPrincipal: principal(statement.notPrincipal),
      Action: statement.action,
      NotAction: statement.notAction,
      Resource: statement.resource,
      NotResource: statement.notResource,
      Condition: condition(statement.condition),
    }),
  );
  const Statement = [...known, ...unknowns(policy.statements)];
  return defined({ Version: policy.version ?? "2012-10-17", Id: policy.id, Statement });
}

/** S3 returns a policy without white space, and with each list of one as its item. */
function asS3Returns(document: Json): string {
  return JSON.stringify(document, (key, value: Json) =>
    key !== "Statement" && isList(value) && value.length === 1 ? value[0] : value,
  );
}

function bucketPolicyClaims(fields: Fields): Claim[] {
  const raw = fields.text("raw_policy");
  const document = raw ? documentValue(raw) : structuredPolicy(fields.document("policy"));
  const claim = resourcePolicyClaim(
    raw ? "raw_policy" : "policy",
    bucketPolicy(fields.destination.account, fields.required("bucket_name"), document),
  );
  if (!raw || !isObject(document) || raw.trim() === asS3Returns(document)) return [claim];
  const perpetualDiff = {
    reason: "The provider compares `rawPolicy` byte for byte with the compact text that S3 returns",
    fix: "Write it on one line with no spaces and no lists of one, or use the structured `policy`.",
  };
  return [{ ...claim, perpetualDiff }];
}

function bucketClaims(fields: Fields): Claim[] {
  const policy = fields.raw("policy");
  const entry = bucketPolicy(
    fields.destination.account,
    fields.required("external_name"),
    structuredPolicy(policy ?? null),
  );
  const deletesIfNull = fields
    .blocks("policy_update_policy")
    .some((block) => block.text("deletion_policy") === "IfNull");
  if (policy === undefined) return deletesIfNull ? [{ field: "policy", wants: [], owns: [entry] }] : [];
  return [{ field: "policy", wants: [entry], staysWhenOmitted: true }];
}

const principals = { "awsPrincipals.iamRoleArn": iamArnOf("Role"), "awsPrincipals.iamUserArn": iamArnOf("User") };

export const S3_CONTRIB_KINDS = contribGroup("s3", {
  BucketPolicy: {
    claims: bucketPolicyClaims,
    edits: { bucketName: "leaked" },
    references: { ...principals, bucketName: externalNameOf("Bucket") },
  },
  Bucket: { claims: bucketClaims, edits: { externalName: "leaked" }, references: principals },
});
