import { describe, expect, test } from "vitest";
import { latchkey } from "../../../cli/shell.ts";
import { temporaryFolder } from "../../../support/folders.ts";
import { awsPolicy, expression, tf, tfRole, upjet } from "../../../support/manifests.ts";
import { AS_WRITTEN, planOf, verdicts } from "../../../support/verdicts.ts";
import { iam, role, useClouds } from "../../connection/support.ts";

const clouds = await useClouds();
const profile = (held, more) => tf("aws_iam_instance_profile", "web", { name: "web", role: held }, more);

describe("an instance profile", () => {
  const name = expression("aws_iam_role.app.name");
  const following = profile(name, "lifecycle { replace_triggered_by = [aws_iam_role.app] }");
  const [app, moved] = [tfRole("app"), tfRole("app", { path: "/team/" })];

  verdicts({}, [
    ["loses a role that is recreated", app + profile(name), moved + profile(name), "error parent-recreated"],
    ["keeps it if it is recreated too", app + following, moved + following],
    ["takes no ARN for its role", "", profile("arn:aws:iam::123456789012:role/app"), "error bad-field"],
    ["is given another role", profile("app"), profile("etl")],
    ["is deleted with its role", app + profile(name), ""],
  ]);

  test("is created, given another role and deleted in manage", async () => {
    clouds.seed([
      ...role("app"),
      ...role("etl"),
      iam("attachment", "role/latchkey", [awsPolicy("AdministratorAccess")]),
    ]);
    const apply = async (base, head) => {
      const cwd = temporaryFolder({ "base/main.tf": `terraform {}\n${base}`, "head/main.tf": `terraform {}\n${head}` });
      const line = `apply --base base --head head --account ${clouds.account} --mode manage --yes`;
      const { status, out, err } = await latchkey(line, { cwd, env: { XDG_STATE_HOME: temporaryFolder() } });
      expect(status, out + err).toBe(0);
    };
    await apply("", profile("app"));
    await apply(profile("app"), profile("etl"));
    await apply(profile("etl"), "");
    const [add, remove] = ["iam:AddRoleToInstanceProfile", "iam:RemoveRoleFromInstanceProfile"];
    expect(clouds.writes()).toEqual([
      "iam:CreateInstanceProfile",
      add,
      remove,
      add,
      remove,
      "iam:DeleteInstanceProfile",
    ]);
  });
});

describe.each([
  ["aws_iam_access_key", "AccessKey"],
  ["aws_iam_user_login_profile", "UserLoginProfile"],
])("%s", (type, kind) => {
  const [user, held] = [tf("aws_iam_user", "ann", { name: "ann" }), tf(type, "ann", { user: "ann" })];
  const object = (name) => upjet(kind, "x", { user: name });

  verdicts({}, [
    ["outlives its user in the code", user + held, held, "error still-declared"],
    ["is deleted with its user", user + held, ""],
    ["cannot move to another user under upjet", object("ann"), object("bob"), "error edit-refused", [], AS_WRITTEN],
  ]);

  test("is shown, and manage says that it does not write it", async () => {
    const { changes, operations } = await planOf(user, user + held, { mode: "manage" });
    expect(changes).toMatchObject([{ object: "user `ann`" }]);
    expect(operations).toMatchObject([{ withheld: expect.stringContaining("only reviews") }]);
  });
});
