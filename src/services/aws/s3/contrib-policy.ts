import { asList, isList, isObject, type Json, type JsonObject } from "../../../core/json.ts";

const VALUE_FIELDS = ["stringValue", "dateValue", "numericValue", "booleanValue", "listValue"];

function defined(object: Record<string, Json | undefined>): JsonObject {
  return Object.fromEntries(
    Object.entries(object).filter(
      (pair): pair is [string, Json] => pair[1] !== undefined && !(isList(pair[1]) && pair[1].length === 0),
    ),
  );
}

const objects = (value: Json | undefined) => asList(value).filter(isObject);

function principal(value: Json | undefined): Json | undefined {
  if (!isObject(value)) return value;
  if (value.allowAnon === true) return "*";
  const AWS = objects(value.awsPrincipals).flatMap(
    (item) => item.iamUserArn ?? item.iamRoleArn ?? item.awsAccountId ?? [],
  );
  return defined({ AWS, Service: value.service, Federated: value.federated });
}

function condition(value: Json | undefined): Json | undefined {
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
export function structuredPolicy(policy: Json): Json {
  if (!isObject(policy)) return policy;
  const Statement = objects(policy.statements).map((statement) =>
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
  return defined({ Version: policy.version ?? "2012-10-17", Id: policy.id, Statement });
}
