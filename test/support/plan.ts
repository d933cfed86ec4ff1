import { repositorySchema } from "../../src/config/repository.ts";
import { covers } from "../../src/core/entry.ts";
import { planChange } from "../../src/plan/plan-change.ts";
import { RULES } from "../../src/rules/index.ts";
import { memorySnapshot } from "../../src/source/memory.ts";

export const ACCOUNT = "123456789012";

/** A cloud that holds these entries. `deny` picks the scopes that cannot be read; `asked` collects all scopes. */
export function cloudOf(entries, { deny = (_scope) => false } = {}) {
  const asked = [];
  return {
    asked,
    async observe(scopes) {
      asked.push(...scopes);
      const allowed = scopes.filter((scope) => !deny(scope));
      return {
        entries: entries.filter((entry) => allowed.some((scope) => covers(scope, entry))),
        unread: scopes.filter(deny).map((scope) => ({ scope, cause: "denied", reason: "the read was denied." })),
      };
    },
  };
}

/** A text alone is `main.tf`, or `main.yaml` if it is a Kubernetes manifest. */
export function snapshotOf(files) {
  if (typeof files !== "string") return memorySnapshot(files);
  return memorySnapshot(files === "" ? {} : { [files.includes("apiVersion") ? "main.yaml" : "main.tf"]: files });
}

/** Plans from `base` to `head`, offline unless `live` entries or a `cloud` are given. The rest is as in `PlanRequest`. */
export function plan(
  base,
  head,
  { live = undefined, actors = [], mode = undefined, config = {}, overrides = {}, ...request } = {},
) {
  return planChange(
    {
      base: snapshotOf(base),
      head: snapshotOf(head),
      config: repositorySchema.parse(config),
      overrides: { account: ACCOUNT, actors, mode, ...overrides },
      cloud: live && cloudOf(live),
      ...request,
    },
    RULES,
  );
}

/** The introduced warnings and errors, as `severity rule`. */
export function raised({ findings }) {
  return findings
    .filter(({ introduced, severity }) => introduced && severity !== "note")
    .map(({ severity, rule }) => `${severity} ${rule}`);
}
