import { unique } from "../../access/collections.ts";
import type { Slot } from "../../access/entry.ts";
import { UserError } from "../../access/errors.ts";
import { hashOf } from "../../access/json.ts";
import { hasSymbol } from "../../access/symbol.ts";
import { branchGates } from "../../apply/gates/merge.ts";
import { regionalPlace, splitPlace } from "../../clouds/places.ts";
import type { RepositoryConfig } from "../../config/repository.ts";
import type { Plan } from "../../plan/plan.ts";
import { accountsOf, type ListedRepository, neighboursOf, overridesOf } from "../binding.ts";
import { findRepository, type Repository } from "../repository.ts";
import { trustedConfig } from "../repository-config.ts";
import { modulesFor } from "./modules.ts";

/**
 * What the other repositories on a plan's accounts declare at this moment, and this repository's other applied
 * branches. One that cannot be read is counted, and then the gates allow no removal.
 */
export async function declaredElsewhere(
  repository: Repository,
  config: RepositoryConfig,
  plan: Plan,
  branch: string,
): Promise<{ slots: Slot[]; unread: number }> {
  const named = plan.projects.flatMap(({ accounts }) => accounts);
  const accounts = accountsOf(repository.binding).filter(
    (id) => named.length === 0 || named.includes(id) || plan.checkedAgainst.includes(id),
  );
  const { slots, unread } = await declaredByOthers(repository, config, accounts, branch);
  const places = unique(plan.operations.map(({ entry }) => entry.place));
  return { slots: slots.flatMap((slot) => placed(slot, places)), unread };
}

/** The same for any `accounts`, with each slot as it is declared, so that its place may hold symbols. */
export async function declaredByOthers(
  repository: Repository,
  config: RepositoryConfig,
  accounts: readonly string[],
  branch: string,
): Promise<{ slots: Slot[]; unread: number }> {
  const { app, ref, log } = repository;
  const sources = [
    { name: ref.name, read: () => declaredIn(repository, config, branch) },
    ...neighboursOf(app.operator, ref.id, accounts).map((listed) => ({
      name: listed.name,
      read: () => declaredBy(repository, listed),
    })),
  ];
  const found: (readonly Slot[])[] = [];
  for (const { name, read } of sources) {
    try {
      found.push(await read());
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      log.warn({ other: name, reason: error.message }, "A repository on the same account cannot be read");
    }
  }
  return { slots: found.flat(), unread: sources.length - found.length };
}

/** Where a repository does not say which account or region it means, it may mean the one at stake. */
function placed(slot: Slot, places: readonly string[]): Slot[] {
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

async function declaredBy(asker: Repository, listed: ListedRepository): Promise<Slot[]> {
  const other = await findRepository(asker, listed);
  if (!other) throw new UserError("The App is not installed on it");
  const { config, mistakes } = await trustedConfig(other);
  if (mistakes.length > 0) throw new UserError("Its config has mistakes");
  return declaredIn(other, config);
}

async function declaredIn(repository: Repository, config: RepositoryConfig, except?: string): Promise<Slot[]> {
  const { github, at, defaultBranch } = repository;
  const listed =
    config.apply.branches.length === 0
      ? []
      : await github.paginate(github.rest.repos.listBranches, { ...at, per_page: 100 });
  const applied = listed
    .map(({ name }) => name)
    .filter((name) => branchGates(config.apply, name, defaultBranch).length === 0);
  const branches = (applied.length > 0 ? applied : [defaultBranch]).filter((name) => name !== except);
  const found: (readonly Slot[])[] = [];
  for (const branch of branches) found.push(await declaredOn(repository, config, branch));
  return found.flat();
}

async function declaredOn(repository: Repository, config: RepositoryConfig, branch: string): Promise<readonly Slot[]> {
  const { app, ref, contents, binding } = repository;
  const tip = await contents.tip(branch);
  if (!tip) return [];
  const overrides = overridesOf(binding);
  const [key, commit] = [`${ref.id}@${branch}`, `${tip}:${hashOf([config, overrides])}`];
  const known = (await app.store.declarations.of([key])).get(key);
  if (known?.commit === commit) return known.slots;

  const request = { head: await contents.snapshot(tip), config, overrides, loadModule: modulesFor(repository) };
  const { slots, unreadable } = await app.pool.run(ref.name, "declared", request);
  if (unreadable.length > 0) throw new UserError(`It has what cannot be read, at ${unreadable.slice(0, 5).join(", ")}`);
  await app.store.declarations.replace(key, { commit, slots });
  return slots;
}
