import { UserError } from "../../core/errors.ts";
import { splitPlace } from "../../core/places.ts";
import { code } from "../../core/text.ts";
import { callsOf } from "../aws/calls.ts";
import { findBucket } from "../google/storage/buckets.ts";
import { explained, OutOfReach, unless } from "./failure.ts";
import { outsidePatterns } from "./reach.ts";
import { allPages, gather } from "./requests.ts";
import type { Sessions } from "./sessions.ts";

export const GLUE_CALLS = [
  "createDatabase",
  "createTable",
  "deleteDatabase",
  "deleteTable",
  "getDatabase",
  "getDatabases",
  "getTable",
  "getTables",
] as const;

/** Something empty for an example's grants to be on. `place` is `ACCOUNT/REGION`. */
export type Scaffold =
  | { readonly type: "bucket"; readonly project: string; readonly name: string; readonly uniformAccess?: boolean }
  | { readonly type: "database"; readonly place: string; readonly name: string }
  | {
      readonly type: "table";
      readonly place: string;
      readonly database: string;
      readonly name: string;
      readonly columns?: readonly string[];
    };

/** Bucket labels, or Glue parameters. They tell one run's scaffolding from everything else, so one must be unique. */
export type Labels = Readonly<Record<string, string>>;

export interface Labelled {
  readonly scaffold: Scaffold;
  readonly labels: Labels;
}

/** Every method can be repeated, and rejects with a `UserError`. */
export interface Scaffolding {
  /** Refuses a name that is taken by something without these labels. */
  create(scaffold: Scaffold, labels: Labels): Promise<void>;
  /** Leaves alone whatever lacks these labels. Refuses a bucket or database that is not empty. */
  delete(scaffold: Scaffold, labels: Labels): Promise<void>;
  /** A project's buckets, or a place's databases, that have this label. Each database is followed by its tables. */
  find(where: { readonly project: string } | { readonly place: string }, label: string): Promise<Labelled[]>;
}

interface Site {
  /** Undefined if there is no such thing. */
  labels(): Promise<Labels | undefined>;
  create(labels: Labels): Promise<unknown>;
  delete(): Promise<unknown>;
}

async function googleSession(sessions: Sessions, project: string) {
  const session = (await sessions.google()).find((bound) => bound.project === project);
  if (!session) throw new OutOfReach("unbound", `there are no credentials for Google project ${code(project)}`);
  return session;
}

async function glueIn(sessions: Sessions, place: string) {
  const { account, region } = splitPlace({ place });
  const session = await sessions.aws(account);
  const sdk = await import("@aws-sdk/client-glue");
  return { ...session, glue: callsOf("glue", new sdk.Glue(session.settings(region)), GLUE_CALLS, session.pacer) };
}

async function labelledBuckets(sessions: Sessions, project: string, label: string): Promise<Labelled[]> {
  const { reads, reach } = await googleSession(sessions, project);
  const pages = await allPages(
    (pageToken) => reads.listBuckets({ maxResults: 1000, pageToken }),
    (page) => page.nextPageToken,
  );
  return pages
    .flatMap(({ items = [] }) => items)
    .filter(({ name, labels }) => labels?.[label] && reach.allows(name))
    .map(({ name, labels = {} }) => ({ scaffold: { type: "bucket", project, name }, labels }));
}

async function labelledGlue(sessions: Sessions, place: string, label: string): Promise<Labelled[]> {
  const { glue, reach } = await glueIn(sessions, place);
  const pages = await allPages(
    (NextToken) => glue.getDatabases({ NextToken }),
    (page) => page.NextToken,
  );
  const databases = pages
    .flatMap(({ DatabaseList = [] }) => DatabaseList)
    .filter(({ Name = "", Parameters }) => Parameters?.[label] && reach.allows(Name));
  return gather(databases, async ({ Name: database = "", Parameters = {} }) => {
    const { TableList = [] } = await glue.getTables({ DatabaseName: database });
    const tables = TableList.map(({ Name: name = "", Parameters: labels = {} }): Labelled => {
      return { scaffold: { type: "table", place, database, name }, labels };
    });
    return [{ scaffold: { type: "database", place, name: database }, labels: Parameters }, ...tables];
  });
}

async function bucketSite(sessions: Sessions, scaffold: Extract<Scaffold, { type: "bucket" }>): Promise<Site> {
  const { project, name, uniformAccess = false } = scaffold;
  const session = await googleSession(sessions, project);
  const iamConfiguration = { uniformBucketLevelAccess: { enabled: uniformAccess } };
  return {
    labels: () => findBucket([session], name).then((found) => found && (found.bucket.labels ?? {})),
    create: (labels) => unless(["409"], session.writes().createBucket({ name, labels, iamConfiguration })),
    delete: () => unless(["404"], session.writes().deleteBucket(name)),
  };
}

async function glueSite(sessions: Sessions, scaffold: Exclude<Scaffold, { type: "bucket" }>): Promise<Site> {
  const { glue, reach } = await glueIn(sessions, scaffold.place);
  const Name = scaffold.name;
  const DatabaseName = scaffold.type === "table" ? scaffold.database : Name;
  if (!reach.allows(DatabaseName)) throw outsidePatterns();
  const ifFound = <T>(result: Promise<T>) => unless(["EntityNotFound"], result);
  if (scaffold.type === "table") {
    const StorageDescriptor = { Columns: (scaffold.columns ?? []).map((column) => ({ Name: column, Type: "string" })) };
    return {
      labels: () => ifFound(glue.getTable({ DatabaseName, Name }).then(({ Table }) => Table?.Parameters ?? {})),
      create: (Parameters) =>
        unless(
          ["AlreadyExists"],
          glue.createTable({ DatabaseName, TableInput: { Name, Parameters, StorageDescriptor } }),
        ),
      delete: () => ifFound(glue.deleteTable({ DatabaseName, Name })),
    };
  }
  return {
    labels: () => ifFound(glue.getDatabase({ Name }).then(({ Database }) => Database?.Parameters ?? {})),
    create: (Parameters) => unless(["AlreadyExists"], glue.createDatabase({ DatabaseInput: { Name, Parameters } })),
    async delete() {
      // Glue would drop the tables along with it.
      const { TableList = [] } = await glue.getTables({ DatabaseName });
      if (TableList.length > 0) throw new UserError(`Database ${code(Name)} still has tables, so it was not deleted.`);
      await ifFound(glue.deleteDatabase({ Name }));
    },
  };
}

function carries(found: Labels | undefined, labels: Labels): boolean {
  const wanted = Object.entries(labels);
  return wanted.length > 0 && wanted.every(([key, value]) => found?.[key] === value);
}

export function cloudScaffolding(sessions: Sessions): Scaffolding {
  const at = (verb: string, scaffold: Scaffold, work: (site: Site) => Promise<void>) =>
    explained(`Could not ${verb} ${scaffold.type} ${code(scaffold.name)}`, async () =>
      work(await (scaffold.type === "bucket" ? bucketSite(sessions, scaffold) : glueSite(sessions, scaffold))),
    );
  return {
    create: (scaffold, labels) =>
      at("create", scaffold, async (site) => {
        if (!(await site.labels())) await site.create(labels);
        if (carries(await site.labels(), labels)) return;
        throw new UserError(
          `The ${scaffold.type} name ${code(scaffold.name)} is taken by something that this run did not create.`,
        );
      }),
    find: (where, label) =>
      explained("Could not list buckets or databases", () =>
        "project" in where
          ? labelledBuckets(sessions, where.project, label)
          : labelledGlue(sessions, where.place, label),
      ),
    delete: (scaffold, labels) =>
      at("delete", scaffold, async (site) => {
        if (carries(await site.labels(), labels)) await site.delete();
      }),
  };
}
