import { type Bases, basesIn } from "../store/github/bases.ts";
import { type Merges, mergesIn } from "../store/github/merges.ts";
import { type Pulls, pullsIn } from "../store/github/pulls.ts";
import type { JobContext } from "./app.ts";
import { type Binding, bindingOf, type ListedRepository } from "./binding.ts";
import type { GitHub } from "./client.ts";
import { Contents } from "./contents/contents.ts";
import type { Remote } from "./contents/remote.ts";
import { dataUnlessStatus } from "./http-status.ts";
import { installedById } from "./installations.ts";

/** How a job's payload names a repository. */
export interface RepositoryRef {
  readonly id: number;
  readonly installation: number;
  /** owner/name */
  readonly name: string;
}

/** A repository as GitHub describes it now, never as a webhook did, with all that a job needs to work on it. */
export interface RepositoryContext extends Remote, JobContext {
  readonly ref: RepositoryRef;
  readonly url: string;
  readonly defaultBranch: string;
  /** Anyone may read what is published here. */
  readonly redact: boolean;
  readonly binding: Binding;
  readonly contents: Contents;
  readonly pulls: Pulls;
  readonly merges: Merges;
  readonly bases: Bases;
}

export type PullRequest = Awaited<ReturnType<GitHub["rest"]["pulls"]["get"]>>["data"];

type RepositoryData = Pick<PullRequest["base"]["repo"], "id" | "full_name" | "html_url" | "default_branch" | "private">;

function coordinatesOf(name: string): Remote["at"] {
  const [owner = "", repo = ""] = name.split("/");
  return { owner, repo };
}

function repositoryFrom(
  { app, job, log }: JobContext,
  github: GitHub,
  installation: number,
  data: RepositoryData,
): RepositoryContext {
  const remote = { github, at: coordinatesOf(data.full_name) };
  const { database } = app.store;
  return {
    app,
    job,
    log,
    ...remote,
    ref: { id: data.id, installation, name: data.full_name },
    url: data.html_url,
    defaultBranch: data.default_branch,
    redact: data.private !== true,
    binding: bindingOf(app.operator, data.id),
    contents: new Contents(remote, app.caches),
    pulls: pullsIn(database, data.id),
    merges: mergesIn(database, data.id),
    bases: basesIn(database, data.id),
  };
}

/** What GitHub answers to an installation that no longer has the repository, or to the token of one that was deleted. */
const OUT_OF_REACH = [401, 404];

/**
 * Whether a job's `ref` still leads to its repository. GitHub redirects a former name until another repository takes
 * it. A transfer changes the installation, and the old one can still read a public repository, but not write to it.
 */
function isCurrent(ref: RepositoryRef, { id, full_name }: RepositoryData): boolean {
  return id === ref.id && coordinatesOf(full_name).owner === coordinatesOf(ref.name).owner;
}

/** Follows a rename or a transfer. Undefined when the repository is gone, or the App is no longer installed on it. */
export async function openRepository(task: JobContext, ref: RepositoryRef): Promise<RepositoryContext | undefined> {
  const github = await task.app.client(ref.installation);
  const data = await dataUnlessStatus(OUT_OF_REACH, github.rest.repos.get(coordinatesOf(ref.name)));
  return data && isCurrent(ref, data)
    ? repositoryFrom(task, github, ref.installation, data)
    : findRepository(task, ref);
}

/** For a repository that the operator's config names. Undefined when the App is not installed on it. */
export async function findRepository(
  task: JobContext,
  listed: ListedRepository,
): Promise<RepositoryContext | undefined> {
  const found = await installedById(task.app, listed);
  return found && repositoryFrom(task, await task.app.client(found.installation), found.installation, found.data);
}

/** One call gives both, since a pull request describes its repository. */
export async function openPull(
  task: JobContext,
  ref: RepositoryRef,
  number: number,
): Promise<{ repository: RepositoryContext; pull: PullRequest } | undefined> {
  const github = await task.app.client(ref.installation);
  const pull = await dataUnlessStatus(
    OUT_OF_REACH,
    github.rest.pulls.get({ ...coordinatesOf(ref.name), pull_number: number }),
  );
  if (pull && isCurrent(ref, pull.base.repo)) {
    return { repository: repositoryFrom(task, github, ref.installation, pull.base.repo), pull };
  }
  const repository = await findRepository(task, ref);
  const moved =
    repository &&
    (await dataUnlessStatus([404], repository.github.rest.pulls.get({ ...repository.at, pull_number: number })));
  return moved && { repository, pull: moved };
}

export async function fetchPull({ github, at }: RepositoryContext, number: number): Promise<PullRequest> {
  return (await github.rest.pulls.get({ ...at, pull_number: number })).data;
}

/** A deleted fork has no repository. */
export function isFork({ head, base }: PullRequest): boolean {
  return head.repo?.id !== base.repo.id;
}
