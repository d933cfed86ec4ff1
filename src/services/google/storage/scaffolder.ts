/** The empty buckets that example tests grant on. */
import { code } from "../../../core/text.ts";
import { allPages } from "../../connection/requests.ts";
import type { Labelled, ScaffoldCalls, Scaffolder } from "../../connection/scaffolding.ts";
import type { Sessions } from "../../connection/sessions.ts";
import { OutOfReach, unless } from "../../failure.ts";
import { findBucket } from "./buckets.ts";

interface Bucket {
  readonly type: "bucket";
  readonly project: string;
  readonly name: string;
  readonly uniformAccess?: boolean;
}

declare module "../../connection/scaffolding.ts" {
  interface Scaffolds {
    bucket: Bucket;
  }
}

export const scaffolder: Scaffolder = {
  callsFor: (sessions, scaffold) => (scaffold.type === "bucket" ? bucketCalls(sessions, scaffold) : undefined),
  find: async (sessions, where, label) => ("project" in where ? labelledBuckets(sessions, where.project, label) : []),
};

async function googleSession(sessions: Sessions, project: string) {
  const session = (await sessions.google()).find((bound) => bound.project === project);
  if (!session) throw new OutOfReach("unbound", `there are no credentials for Google project ${code(project)}`);
  return session;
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

async function bucketCalls(sessions: Sessions, scaffold: Bucket): Promise<ScaffoldCalls> {
  const { project, name, uniformAccess = false } = scaffold;
  const session = await googleSession(sessions, project);
  const iamConfiguration = { uniformBucketLevelAccess: { enabled: uniformAccess } };
  return {
    labels: () => findBucket([session], name).then((found) => found && (found.bucket.labels ?? {})),
    create: (labels) => unless(["409"], session.writes().createBucket({ name, labels, iamConfiguration })),
    delete: () => unless(["404"], session.writes().deleteBucket(name)),
  };
}
