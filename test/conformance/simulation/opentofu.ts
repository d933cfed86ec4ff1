import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { IAMClient, paginateGetAccountAuthorizationDetails } from "@aws-sdk/client-iam";
import { MOTO_PROVIDER, tofu } from "../support/tools.ts";

/** moto is not thread-safe, and now and then answers 500 to one of several calls at once. */
const PROVIDER = MOTO_PROVIDER.replace(/max_retries +=.*/, "max_retries = 4");

/** One root that holds many independent cases as modules, since starting the provider is most of an apply's time. */
export async function rootOf(moto, names) {
  const cwd = mkdtempSync(join(tmpdir(), "latchkey-rehearsal-"));
  const write = (textOf) => {
    for (const name of names) {
      mkdirSync(join(cwd, name), { recursive: true });
      writeFileSync(join(cwd, name, "main.tf"), textOf(name));
    }
  };
  write(() => "");
  writeFileSync(
    join(cwd, "main.tf"),
    PROVIDER + names.map((name) => `module "${name}" {\n  source = "./${name}"\n}\n`).join(""),
  );
  const init = await tofu(["init"], { cwd, env: moto.env });
  if (init.status !== 0) throw new Error(init.stderr);

  return {
    write,
    remove: () => rmSync(cwd, { recursive: true }),
    /** The cases that had something to do, the errors by case, and `role policy` for all that each then has. */
    async apply() {
      const { stdout } = await tofu(["apply", "-auto-approve", "-json"], { cwd, env: moto.env });
      const events = stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
      if (!events.some(({ type }) => type === "change_summary")) throw new Error(stdout);
      const caseOf = (text) => /module\.(\w+)/.exec(text)?.[1] ?? /\b(c\d+)-/.exec(text)?.[1];
      const planned = events.filter(
        ({ type, change }) =>
          type === "planned_change" && !["move", "forget", "remove", "noop"].includes(change.action),
      );
      const errors = events
        .filter(({ diagnostic }) => diagnostic?.severity === "error")
        .map(({ diagnostic }) => `${diagnostic.address} ${diagnostic.summary}`);
      return {
        changed: new Set(planned.map(({ change }) => caseOf(change.resource.addr))),
        errors: new Map(errors.map((error) => [caseOf(error), error])),
        held: await grantsIn(moto, names),
      };
    },
  };
}

async function grantsIn(moto, names) {
  const client = new IAMClient({
    endpoint: moto.url,
    region: "us-east-1",
    credentials: { accessKeyId: "test", secretAccessKey: "test" },
  });
  const held = new Map(names.map((name) => [name, new Set()]));
  for await (const page of paginateGetAccountAuthorizationDetails({ client }, { Filter: ["Role"] })) {
    for (const { RoleName, AttachedManagedPolicies = [], RolePolicyList = [] } of page.RoleDetailList) {
      const [name, role] = RoleName.split("-");
      for (const { PolicyName } of [...AttachedManagedPolicies, ...RolePolicyList])
        held.get(name).add(`${role} ${PolicyName.split("-").at(-1)}`);
    }
  }
  return held;
}
