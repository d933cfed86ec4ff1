import type { Entry, Scope } from "../../core/entry.ts";
import type { Kind } from "../../core/kind.ts";
import { KIND_NOT_CREATED, type SandboxRules } from "../sandbox.ts";
import { bindingParts, describeObject, EDITORS, OWNERS, PUBLIC_MEMBERS, VIEWERS } from "./model.ts";

const ISOLATED: readonly Kind[] = ["bucket", "bucket-setting", "bucket-binding", "default-object-acl"];

function whySkipped({ kind, on }: Scope): string | undefined {
  if (on?.startsWith("project/")) return "A project's policy is account-wide.";
  return ISOLATED.includes(kind) ? undefined : KIND_NOT_CREATED;
}

function membersOf(entry: Entry): readonly string[] {
  if (entry.kind === "bucket-binding") return [bindingParts(entry).member];
  return entry.kind === "default-object-acl" ? entry.item.slice(0, 1) : [];
}

function isInProject(member: string, project: string): boolean {
  const teams = [OWNERS, EDITORS, VIEWERS].flatMap((team) => [team, team + project]);
  return (
    teams.includes(member) ||
    (member.startsWith("serviceAccount:") && member.endsWith(`@${project}.iam.gserviceaccount.com`))
  );
}

export const googleSandbox: SandboxRules = {
  types: { bucket: { longestName: 63, separator: "-", namedBy: ["bucket"], tagged: false, bounded: false } },
  whySkipped,
  foreignTarget({ on, ...scope }, run) {
    if (on === undefined) return "every bucket";
    return run.has({ ...scope, on }) ? undefined : describeObject({ on });
  },
  outsiders: (entry, _run, project) =>
    membersOf(entry)
      .filter((member) => !isInProject(member, project))
      .map((principal) => ({ principal, isPublic: PUBLIC_MEMBERS.includes(principal) })),
  recordedAs: () => undefined,
};
