/** Google workloads that run as a service account. */
import { type Entry, type Slot, splitObject } from "../../../core/entry.ts";
import { CASE_SENSITIVE, defineKinds } from "../../../core/kind.ts";
import { GOOGLE } from "../../../core/places.ts";
import { code } from "../../../core/text.ts";
import { RESOURCE_POLICY_DRIFT } from "../../drift.ts";
import { type Edge, NO_EDGES, type Principal } from "../../graph.ts";
import { NO_WRITER } from "../../live.ts";
import { GOOGLE_PROJECT, REVIEW_ONLY } from "../../operations.ts";
import type { Service } from "../../service.ts";
import { googleMember } from "../iam/graph.ts";
import { canonicalMember, describeObject, namesOfMember } from "../model.ts";
import { KIND, splitWorkload } from "./model.ts";
import { WORKLOAD_TYPES } from "./resource-types.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "workload-account": true;
  }
}

const memberOf = ({ item: [email] }: Slot) => canonicalMember(`serviceAccount:${email}`);
const accountOf = ({ item: [email = ""] }: Slot) => `service account ${code(email)}`;
const describeWorkload = ({ on }: Slot) => describeObject({ on: on.replace("//", "/") });

function workload(slot: Slot): Principal {
  const [type, path] = splitObject(slot.on);
  return {
    type: "google-workload",
    place: GOOGLE,
    name: slot.on,
    spellings: [slot.on],
    describe: (names) =>
      path.split("/").filter(Boolean).every(names.mayName) ? describeWorkload(slot) : `a ${type.replaceAll("_", " ")}`,
  };
}

function runsAs(entry: Entry): Edge {
  const to = googleMember(memberOf(entry));
  const describe: Edge["describe"] = (names) => `runs as ${to.describe(names)}`;
  return { from: workload(entry), to, label: "runs as", describe, isCertain: true, slots: [entry] };
}

export const googleWorkloads: Service = {
  id: "google-workloads",
  kinds: defineKinds("google-workloads", {
    [KIND]: { nature: "access", document: false, readOnly: true, ignoresCase: CASE_SENSITIVE },
  }),
  types: WORKLOAD_TYPES,
  model: {
    describe: (slot) => ({ object: describeWorkload(slot), what: accountOf(slot) }),
    requires: () => [],
    affected: (entry) => ({ names: namesOfMember(memberOf(entry)) }),
  },
  permissions: {
    grantOf: (entry) => ({ principal: entry.on, name: "runs as", level: "act as", on: accountOf(entry) }),
  },
  live: {
    names: { namesOf: ({ on }) => splitWorkload(on).names.slice(0, 1), isAlwaysRead: () => false },
    reader: async () => (await import("./reader.ts")).reader,
    writer: NO_WRITER,
  },
  graph: {
    ...NO_EDGES,
    openings: ({ after }) => (after ? [{ from: workload(after) }] : []),
    edgesFrom: ({ type, name }, { state }) =>
      type === "google-workload" ? state.within({ kind: KIND, place: GOOGLE, on: name, item: [] }).map(runsAs) : [],
    principals: (view) => view.entriesOf(KIND).map(workload),
  },
  operations: { ...REVIEW_ONLY, target: GOOGLE_PROJECT },
  checks: { limits: [] },
  rules: [],
  drift: RESOURCE_POLICY_DRIFT,
  export: "not exported",
  sandbox: "not run",
};
