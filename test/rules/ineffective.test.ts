import { describe } from "vitest";
import { verdicts } from "../support/verdicts.ts";
import { allow, deny, inline, role, S3, trustsTokens, variables } from "./terraform.ts";

const app = role("app");
const holding = (...statements) => app + inline("app", "data", ...statements);

describe("an unknown action", () => {
  const typo = holding(allow("s3:GetOject"));

  verdicts({}, [
    ["is an error when it is a typo", app, typo, "error unknown-action", "s3:GetOject"],
    ["is one in a deny too", app, holding(deny("s3:DeleteBuckett")), "error unknown-action"],
    ["is a warning when it may be new", app, holding(allow("s3:TeleportEverythingHome")), "warning unknown-action"],
    ["is a warning when it names an API call", app, holding(allow("s3:HeadObject")), "warning unknown-action"],
    [
      "is a note beside the action that allows that call",
      app,
      holding(allow(["s3:HeadObject", "s3:GetObject"])),
      "note unknown-action",
    ],
    ["is a note for an unknown service", app, holding(allow("servicefromnextyear:Run")), "note unknown-action"],
    ["is not introduced by an edit beside it", typo, holding(allow(["s3:GetOject", "s3:PutObject"]))],
    ["is not introduced by moving it", typo, app + inline("app", "moved", allow("s3:GetOject"))],
    ["is introduced by copying it", typo, typo + inline("app", "copy", allow("s3:GetOject")), "error unknown-action"],
    [
      "is introduced beside an old one",
      typo,
      holding(allow(["s3:GetOject", "s3:PutOject"])),
      "error unknown-action",
      "PutOject",
    ],
    ["is never a symbol", app, variables("verb") + holding(allow("s3:${var.verb}Object"))],
  ]);
});

describe("an action and its resources", () => {
  verdicts({}, [
    [
      "do not fit as an object action on a bucket",
      app,
      holding(allow("s3:GetObject", S3)),
      "error action-resource-mismatch",
      "s3:GetObject",
    ],
    [
      "do not fit as a bucket action on objects",
      app,
      holding(allow(["s3:GetObject", "s3:ListBucket"], `${S3}/*`)),
      "error action-resource-mismatch",
      "s3:ListBucket",
    ],
    ["do not fit across services", app, holding(allow("kms:Decrypt", `${S3}/*`)), "warning action-resource-mismatch"],
    ["fit when bucket and objects are mixed", app, holding(allow(["s3:GetObject", "s3:ListBucket"], [S3, `${S3}/*`]))],
    ["fit when another statement does the job", app, holding(allow("s3:GetObject", S3), allow("s3:Get*", `${S3}/*`))],
    [
      "do not fit when a wildcard matches only object actions",
      app,
      holding(allow("s3:GetObject*", S3)),
      "error action-resource-mismatch",
      "s3:GetObject*",
    ],
    ["fit when a wildcard matches one bucket action", app, holding(allow("s3:Get*", S3))],
    [
      "are not checked for a symbol",
      app,
      variables("path") + holding(allow("s3:GetObject", "arn:aws:s3:::${var.path}")),
    ],
  ]);
});

describe("a trusted token issuer", () => {
  const tokens = trustsTokens({ sub: "repo:acme/infra:*" });
  const giving = (Action) => role("app", [{ ...tokens, Action }]);

  verdicts({}, [
    ["cannot use the plain action", app, giving("sts:AssumeRole"), "error action-resource-mismatch", "cannot use"],
    ["is let in when its own action is there too", app, giving(["sts:AssumeRole", tokens.Action])],
    ["is let in by a wildcard", app, giving("sts:AssumeRole*")],
    ["may be let in by a symbol", app, variables("verb") + giving(["sts:AssumeRole", "${var.verb}"])],
  ]);
});
