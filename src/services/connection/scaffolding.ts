import { UserError } from "../../core/errors.ts";
import { code } from "../../core/text.ts";
import { explained } from "../failure.ts";
import { SERVICES } from "../index.ts";
import { gather } from "./requests.ts";
import type { Sessions } from "./sessions.ts";

/** Each service adds the things that it can create to this interface, keyed by their `type`. */
// biome-ignore lint/suspicious/noEmptyInterface: it is filled by declaration merging.
export interface Scaffolds {}

/** Something empty for an example's grants to be on. */
export type Scaffold = Scaffolds[keyof Scaffolds];

/** A Google project, or an AWS `ACCOUNT/REGION`. */
export type Location = { readonly project: string } | { readonly place: string };

/** Labels tell one run's scaffolding from everything else, so one must be unique. */
export type Labels = Readonly<Record<string, string>>;

export interface Labelled {
  readonly scaffold: Scaffold;
  readonly labels: Labels;
}

/** Every method can be repeated, and rejects with a `UserError`. */
export interface Scaffolding {
  /** Refuses a name that is taken by something without these labels. */
  create(scaffold: Scaffold, labels: Labels): Promise<void>;
  /** Leaves alone whatever lacks these labels. Refuses one that is not empty. */
  delete(scaffold: Scaffold, labels: Labels): Promise<void>;
  /** All that has this label there. Each is followed by what it contains. */
  find(where: Location, label: string): Promise<Labelled[]>;
}

/** The calls for one scaffold. */
export interface ScaffoldCalls {
  /** Undefined if there is no such thing. */
  labels(): Promise<Labels | undefined>;
  create(labels: Labels): Promise<unknown>;
  delete(): Promise<unknown>;
}

/** One service's part of `Scaffolding`. */
export interface Scaffolder {
  /** Undefined for another service's scaffold. */
  callsFor(sessions: Sessions, scaffold: Scaffold): Promise<ScaffoldCalls> | undefined;
  /** Finds nothing in another cloud's location. */
  find(sessions: Sessions, where: Location, label: string): Promise<Labelled[]>;
}

const loadScaffolders = () => Promise.all(SERVICES.flatMap(({ live }) => live.scaffolder?.() ?? []));

async function callsFor(sessions: Sessions, scaffold: Scaffold): Promise<ScaffoldCalls> {
  for (const scaffolder of await loadScaffolders()) {
    const calls = scaffolder.callsFor(sessions, scaffold);
    if (calls) return calls;
  }
  throw new Error(`No service creates a ${scaffold.type}`);
}

function carries(found: Labels | undefined, labels: Labels): boolean {
  const wanted = Object.entries(labels);
  return wanted.length > 0 && wanted.every(([key, value]) => found?.[key] === value);
}

export function cloudScaffolding(sessions: Sessions): Scaffolding {
  const at = (verb: string, scaffold: Scaffold, work: (calls: ScaffoldCalls) => Promise<void>) =>
    explained(`Could not ${verb} ${scaffold.type} ${code(scaffold.name)}`, async () =>
      work(await callsFor(sessions, scaffold)),
    );
  return {
    create: (scaffold, labels) =>
      at("create", scaffold, async (calls) => {
        if (!(await calls.labels())) await calls.create(labels);
        if (carries(await calls.labels(), labels)) return;
        throw new UserError(
          `The ${scaffold.type} name ${code(scaffold.name)} is taken by something that this run did not create.`,
        );
      }),
    find: (where, label) =>
      explained("Could not list what example tests created", async () =>
        gather(await loadScaffolders(), (scaffolder) => scaffolder.find(sessions, where, label)),
      ),
    delete: (scaffold, labels) =>
      at("delete", scaffold, async (calls) => {
        if (carries(await calls.labels(), labels)) await calls.delete();
      }),
  };
}
