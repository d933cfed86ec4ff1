/**
 * Several repositories, or branches, can be bound to one account. Latchkey must not remove access that another of them
 * still declares: if `app` drops a policy attachment that `platform` also has, the attachment stays. This reads what
 * the others declare, and caches it by commit.
 */

import { branchGates } from "../../apply/gates/merge.ts";
import type { UnreadRepository } from "../../apply/gates/plan.ts";
import type { RepositoryConfig } from "../../config/repository.ts";
import { unique } from "../../core/collections.ts";
import { keyOf, type Slot } from "../../core/entry.ts";
import { UserError } from "../../core/errors.ts";
import { hashOf } from "../../core/json.ts";
import { regionalPlace, splitPlace } from "../../core/places.ts";
import { hasSymbol } from "../../core/symbol.ts";
import type { Plan, PossibleDeclaration } from "../../plan/index.ts";
import type { Declared } from "../../store/declarations.ts";
import { accountsOf, type ListedRepository, overridesOf, repositoriesSharingAccounts } from "../binding.ts";
import { findRepository, type RepositoryContext } from "../repository.ts";
import { loadTrustedConfig } from "../repository-config.ts";
import { modulesFor } from "./modules.ts";
import type { ReadRequest } from "./tasks.ts";

/** An applied branch of another repository on the same accounts, or another one of this repository. */
interface Branch {
  readonly repository: RepositoryContext;
  readonly config: RepositoryConfig;
  readonly name: string;
  readonly tip: string;
}

export interface OtherDeclarations {
  /** What is declared there. */
  readonly slots: Slot[];
  /** Those of the revoked entries that may be declared there, under an unknown name or in unreadable input. */
  readonly possible: PossibleDeclaration[];
  /** The repositories that could not be read. The gates then allow no removal. */
  readonly unread: readonly UnreadRepository[];
}

class UnreadableFiles extends UserError {
  readonly files: readonly string[];

  constructor(files: readonly string[]) {
    super(`It has what cannot be read, at ${files.slice(0, 5).join(", ")}`);
    this.files = files;
  }
}

/** Part of the cache key. Raise it when a change to Latchkey reads other declarations from the same files. */
const READERS_VERSION = 2;

/** What the other repositories on a plan's accounts declare at this moment, and this repository's other applied branches. */
export async function declaredElsewhere(
  repository: RepositoryContext,
  config: RepositoryConfig,
  plan: Plan,
  { branch, revoked }: { branch: string; revoked: readonly Slot[] },
): Promise<OtherDeclarations> {
  const named = plan.projects.flatMap(({ accounts }) => accounts);
  const accounts = accountsOf(repository.binding).filter(
    (id) => named.length === 0 || named.includes(id) || plan.checkedAgainst.includes(id),
  );
  const found = await declaredByOthers(repository, config, accounts, branch, revoked);
  const places = unique(plan.operations.map(({ entry }) => entry.place));
  return { ...found, slots: found.slots.flatMap((slot) => resolvePlaces(slot, places)) };
}

/** The same for any `accounts`, with each slot as it is declared, so that its place may hold symbols. */
export async function declaredByOthers(
  repository: RepositoryContext,
  config: RepositoryConfig,
  accounts: readonly string[],
  branch: string,
  asked: readonly Slot[] = [],
): Promise<OtherDeclarations> {
  const { app, ref, log } = repository;
  const sources = [
    { name: ref.name, branches: () => appliedBranches(repository, config, branch) },
    ...repositoriesSharingAccounts(app.operator, ref.id, accounts).map((listed) => ({
      name: listed.name,
      branches: () => branchesOf(repository, listed),
    })),
  ];
  const [slots, possible] = [[] as (readonly Slot[])[], [] as PossibleDeclaration[][]];
  const unread: UnreadRepository[] = [];
  for (const { name, branches } of sources) {
    try {
      for (const other of await branches()) {
        slots.push(await declaredOn(other));
        possible.push(await possiblyDeclaredOn(other, asked, repository));
      }
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      // A repository that could not be read may be private, so a public one names only itself.
      const mayName = !repository.redact || name === ref.name;
      unread.push(mayName ? { name, files: error instanceof UnreadableFiles ? error.files : [] } : {});
      log.warn({ other: name, reason: error.message }, "A repository on the same account cannot be read");
    }
  }
  return { slots: slots.flat(), possible: possible.flat(), unread };
}

/**
 * Fills in an unknown account or region with each of `places` that it could be, so that the declaration protects them
 * all.
 */
function resolvePlaces(slot: Slot, places: readonly string[]): Slot[] {
  if (!hasSymbol(slot.place)) return places.includes(slot.place) ? [slot] : [];
  const { account, region } = splitPlace(slot);
  return places
    .filter((place) => {
      const at = splitPlace({ place });
      const meant = hasSymbol(account) ? at.account : account;
      return (
        place === (region === undefined ? meant : regionalPlace(meant, hasSymbol(region) ? (at.region ?? "") : region))
      );
    })
    .map((place) => ({ ...slot, place }));
}

async function branchesOf(requester: RepositoryContext, listed: ListedRepository): Promise<Branch[]> {
  const other = await findRepository(requester, listed);
  if (!other) throw new UserError("The App is not installed on it");
  const { config, errors } = await loadTrustedConfig(other);
  if (errors.length > 0) throw new UserError("Its config has mistakes");
  return appliedBranches(other, config);
}

async function appliedBranches(
  repository: RepositoryContext,
  config: RepositoryConfig,
  except?: string,
): Promise<Branch[]> {
  const { github, at, defaultBranch, contents } = repository;
  const listed =
    config.apply.branches.length === 0
      ? []
      : await github.paginate(github.rest.repos.listBranches, { ...at, per_page: 100 });
  const applied = listed
    .map(({ name }) => name)
    .filter((name) => branchGates(config.apply, name, defaultBranch).length === 0);
  const branches: Branch[] = [];
  for (const name of (applied.length > 0 ? applied : [defaultBranch]).filter((each) => each !== except)) {
    const tip = await contents.tip(name);
    if (tip) branches.push({ repository, config, name, tip });
  }
  return branches;
}

function declaredOn(branch: Branch): Promise<readonly Slot[]> {
  const { app, ref } = branch.repository;
  return readCached(branch, `${ref.id}@${branch.name}`, [], async (request) => {
    const { slots, unreadable } = await app.pool.run(ref.name, "declared", request);
    if (unreadable.length === 0) return slots;
    throw new UnreadableFiles(unreadable);
  });
}

async function possiblyDeclaredOn(
  branch: Branch,
  slots: readonly Slot[],
  asker: RepositoryContext,
): Promise<PossibleDeclaration[]> {
  if (slots.length === 0) return [];
  const { app, ref, redact, defaultBranch } = branch.repository;
  // No branch has a colon in its name.
  const possible = await readCached(branch, `${ref.id}@${branch.name}:possible`, slots, (request) =>
    app.pool.run(ref.name, "mayDeclare", { ...request, slots }),
  );
  const source = branch.name === defaultBranch ? ref.name : `${ref.name}@${branch.name}`;
  const isPrivate = asker.redact && !redact;
  if (isPrivate && possible.length > 0) {
    const files = unique(possible.map(({ file }) => file));
    asker.log.info({ other: source, files }, "A private repository may still declare access that is to be removed");
  }
  return possible.map(({ file = "", ...slot }) => ({ ...slot, file, source, isPrivate }));
}

/** Caches a result in the store, by commit, config and the slots asked about. */
async function readCached(
  { repository, config, tip }: Branch,
  key: string,
  asked: readonly Slot[],
  answer: (request: ReadRequest) => Promise<Declared["slots"]>,
): Promise<Declared["slots"]> {
  const { app, contents, binding } = repository;
  const overrides = overridesOf(binding);
  const commit = `${tip}:${hashOf([READERS_VERSION, config, overrides, asked.map(keyOf).sort()])}`;
  const known = (await app.store.declarations.of([key])).get(key);
  if (known?.commit === commit) return known.slots;
  const slots = await answer({
    head: await contents.snapshot(tip),
    config,
    overrides,
    loadModule: modulesFor(repository),
  });
  await app.store.declarations.replace(key, { commit, slots });
  return slots;
}
