import { DEFAULT_REPOSITORY_CONFIG } from "../../src/config/defaults.ts";
import { hashOf } from "../../src/core/json.ts";
import { attachment } from "../../src/services/aws/iam/model.ts";
import { phrase } from "../../src/services/entries.ts";

export const ACCOUNT = "123456789012";
export const PROJECT = "manifests:.";
export const RUN = { id: "run-1", repository: "acme/infra", commit: "c0ffee", pullRequest: 7, actor: "maintainer" };

export const applyConfig = (changes = {}) => ({ ...DEFAULT_REPOSITORY_CONFIG.apply, ...changes });
export const attached = (policy, role = "reports") =>
  attachment(ACCOUNT, `role/${role}`, `arn:aws:iam::aws:policy/${policy}`);
export const codes = (refusals) => refusals.map(({ code }) => code);

export function operation(action, entry, changes = {}) {
  const summary = `${action} ${phrase(entry)}`;
  return { id: hashOf([action, entry]), action, entry, summary, project: PROJECT, mode: "manage", ...changes };
}

export function project(changes = {}) {
  const fixed = { id: PROJECT, root: ".", accounts: [ACCOUNT] };
  return { ...fixed, mode: "manage", settings: "s1", vanished: false, assumed: false, ...changes };
}

export function planOf(operations, changes = {}) {
  const empty = { findings: [], changes: [], permissionChanges: [], unchecked: [], assumptions: [], touches: [] };
  const digest = hashOf(operations);
  const projects = [project({ mode: operations[0]?.mode ?? "manage" })];
  return { version: 1, digest, resources: 1, projects, checkedAgainst: [ACCOUNT], operations, ...empty, ...changes };
}
