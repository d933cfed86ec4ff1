import type { RepositoryConfig } from "../../config/repository.ts";
import type { CloudReader } from "../../core/cloud.ts";
import { uniqueBy } from "../../core/collections.ts";
import { keyOf, type Slot, slotOf } from "../../core/entry.ts";
import { hashOf } from "../../core/json.ts";
import type { Operation } from "../../core/operation.ts";
import { partitionOf, splitPlace } from "../../core/places.ts";
import type { Plan, PlanRequest } from "../../plan/index.ts";
import { isLatchkeys } from "../../report/verdict.ts";
import { connect } from "../../services/connection/connect.ts";
import { changedPaths } from "../../source/file-lists.ts";
import { isBound, overridesOf, targetsOf } from "../binding.ts";
import type { RepositoryContext } from "../repository.ts";
import { modulesFor } from "./modules.ts";
import { declaredElsewhere, type OtherDeclarations } from "./other-repositories.ts";

export type ChangeToPlan = Pick<
  PlanRequest,
  "base" | "head" | "only" | "suggest" | "everything" | "accepted" | "drifted"
> & {
  readonly config: RepositoryConfig;
};

export interface PlanResult {
  readonly plan: Plan;
  /** Other repositories on the same accounts that could not be read. */
  readonly unreadRepositories: OtherDeclarations["unread"];
}

const CLOUD_READ_ATTEMPTS = 3;

/** Uses no cloud credentials. With `fork`, it uses no token for private modules either. */
export function planOffline(repository: RepositoryContext, change: ChangeToPlan, { fork = false } = {}): Promise<Plan> {
  return run(repository, { ...change, loadModule: modulesFor(repository, { fork }) }, fork);
}

/**
 * Plans against the accounts that the operator binds the repository to, and offline if there are none. `branch` is
 * where the change lands, and `session` names the reader in CloudTrail. `readsAhead` is for a change that is planned again
 * and again under one session name, as a pull request is.
 */
export async function planLive(
  repository: RepositoryContext,
  change: ChangeToPlan,
  { branch, session, readsAhead }: { branch: string; session: string; readsAhead?: boolean },
): Promise<PlanResult> {
  if (!isBound(repository.binding)) return { plan: await planOffline(repository, change), unreadRepositories: [] };
  const cloud = retryingReader(repository, session);
  const request = { ...change, cloud, loadModule: modulesFor(repository), ownActors: ownActors(repository) };
  const subject = () => hashOf([repository.ref.id, session, changedPaths(change.base, change.head)], 32);
  const first = readsAhead ? repository.app.readAhead.start(subject(), cloud) : cloud;
  let plan = await run(repository, { ...request, cloud: first });

  // Latchkey's own identity and the other repositories' declarations cost calls, so they are fetched only if the first
  // plan needs them.
  if (plan.projects.some(({ mode }) => mode !== "review")) await learnOwnIdentities(repository, plan);
  const refined = { ...request, ownActors: ownActors(repository) };
  let isOutdated = refined.ownActors.length > request.ownActors.length;
  let [revoked, elsewhere]: [Slot[], OtherDeclarations] = [[], { slots: [], possible: [], unread: [] }];
  // Each plan reads the cloud again and may find a new revoke, so repeat until every revoke has been looked up in the
  // other repositories.
  for (;;) {
    const removals = plan.operations.filter(isOwnRemoval).map(({ entry }) => slotOf(entry));
    const all = uniqueBy([...revoked, ...removals], keyOf);
    if (all.length > revoked.length) {
      revoked = all;
      elsewhere = await declaredElsewhere(repository, change.config, plan, { branch, revoked });
      isOutdated ||= elsewhere.slots.length + elsewhere.possible.length + elsewhere.unread.length > 0;
    }
    if (!isOutdated) return { plan, unreadRepositories: elsewhere.unread };
    const { slots, possible, unread } = elsewhere;
    plan = await run(repository, {
      ...refined,
      declaredElsewhere: slots,
      possiblyDeclaredElsewhere: possible,
      othersUnread: unread.length > 0,
    });
    isOutdated = false;
  }
}

/**
 * A removal that Latchkey would make, now or after `/accept`. The latter is included so that the person who accepts
 * sees every reason against it.
 */
function isOwnRemoval(operation: Operation): boolean {
  return operation.action === "remove" && (isLatchkeys(operation) || operation.accept !== undefined);
}

/** A cloud that does not answer is given a few more tries, by running the job again, before the plan says so. */
export function retryingReader({ app, job, binding }: RepositoryContext, session: string): CloudReader {
  const reader = connect({ ...targetsOf(binding, "plan"), session, ...app.pacing }).reader();
  return {
    async observe(scopes) {
      const observation = await reader.observe(scopes);
      const failed = observation.unread.find(({ cause }) => cause === "failed");
      if (failed && job.attempt <= CLOUD_READ_ATTEMPTS) throw new Error(failed.reason);
      return observation;
    },
  };
}

/** What is evaluated for a repository's forks is kept apart from what its own branches use. */
function run({ app, ref, binding, redact }: RepositoryContext, request: PlanRequest, fork = false): Promise<Plan> {
  const tenant = fork ? `forks of ${ref.name}` : ref.name;
  const task = request.drifted ? "reconciliation" : "plan";
  return app.pool.run(ref.name, task, { ...request, tenant, redact, overrides: overridesOf(binding) });
}

/** Who Latchkey writes as, so far as that is known without a call. */
function ownActors({ app: { ownIdentities }, binding }: RepositoryContext): string[] {
  const roles = binding.aws.map(({ account, region, applyRole }) => {
    if (applyRole === undefined) return ownIdentities.get(account);
    return applyRole.startsWith("arn:") ? applyRole : `arn:${partitionOf(region)}:iam::${account}:role/${applyRole}`;
  });
  const accounts = binding.google.map(
    ({ project, applyServiceAccount }) => applyServiceAccount ?? ownIdentities.get(project),
  );
  return [...roles, ...accounts].filter((actor) => actor !== undefined);
}

async function learnOwnIdentities(
  { app: { ownIdentities, pacing }, binding }: RepositoryContext,
  plan: Plan,
): Promise<void> {
  // `checkedAgainst` is for display, and hides an account whose id is sensitive.
  const written = plan.operations.map(({ entry }) => splitPlace(entry).account);
  const isNeeded = (id = "") => [...plan.checkedAgainst, ...written].includes(id) && !ownIdentities.has(id);
  const { aws = [], google = [] } = targetsOf(binding, "apply");
  const unknown = {
    aws: aws.filter(({ account, role }) => !role && isNeeded(account)),
    google: google.filter(({ project, serviceAccount }) => !serviceAccount && isNeeded(project)),
  };
  const identities = await connect({ ...unknown, session: "latchkey", ...pacing }).identities();
  for (const { account, actor } of identities) ownIdentities.set(account, actor);
}

/** An object's name can be sensitive, so what a change touches is kept as hashes. */
export function touchesOf({ touches }: Plan): string[] {
  return touches.map((key) => hashOf(key, 12));
}
