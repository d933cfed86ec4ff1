import { CloudError, OutOfReach, outsidePatterns, unless } from "../../failure.ts";
import type { Bucket } from "../api.ts";
import type { GoogleProject } from "../session.ts";

/** Also keeps a name from changing the path of a request. */
const BUCKET_NAME = /^[a-z0-9][a-z0-9_.-]{0,221}$/;

/** The bucket, as its own project's credentials see it. Undefined if there is no such bucket. */
export async function findBucket<Project extends GoogleProject>(
  projects: readonly Project[],
  name: string,
): Promise<{ owner: Project; bucket: Bucket } | undefined> {
  const candidates = projects.filter(({ reach }) => reach.allows(name));
  if (candidates.length === 0) throw outsidePatterns();
  if (!BUCKET_NAME.test(name)) return undefined;
  let refusal: Error = new OutOfReach("unbound", "the bucket belongs to a Google project that is not bound");
  for (const owner of candidates) {
    try {
      const bucket = await unless(["404"], owner.reads.getBucket(name));
      if (!bucket) return undefined;
      if (await owner.owns(bucket)) return { owner, bucket };
    } catch (error) {
      // Another project's credentials may yet be the right ones.
      if (!(error instanceof CloudError) || error.kind !== "denied") throw error;
      refusal = error;
    }
  }
  throw refusal;
}
