import { describe } from "vitest";
import { roleArn, tf } from "../../support/manifests.ts";
import { verdicts } from "../../support/verdicts.ts";

describe("a Lambda statement id", () => {
  const permission = (name, statement_id, fields = {}) =>
    tf("aws_lambda_permission", name, {
      function_name: "api",
      statement_id,
      action: "lambda:InvokeFunction",
      principal: roleArn("a"),
      ...fields,
    });
  const first = permission("a", "Invoke");
  const other = { principal: roleArn("b") };
  verdicts({}, [
    ["is used twice", first, first + permission("b", "Invoke", other), "error already-exists", "used twice"],
    ["is used twice for the same statement", first, first + permission("b", "Invoke"), "error already-exists"],
    ["is used by every instance", "", permission("a", "Invoke", { count: 2 }), "error already-exists"],
    ["is another", first, first + permission("b", "Second", other)],
    ["is used again on an alias", first, first + permission("b", "Invoke", { qualifier: "live" })],
    ["is generated", permission("a"), permission("a") + permission("b", undefined, other)],
  ]);
});
