import { unique } from "../access/collections.ts";
import type { Targets } from "../clouds/connect.ts";
import type { AwsTarget, GoogleTarget, OperatorConfig } from "../config/operator.ts";
import type { Overrides } from "../config/projects.ts";

type Narrowed<Target> = Target & { readonly names?: readonly string[] };

/** The accounts and Google projects that the operator lets one repository reach. Sandboxes are never among them. */
export interface Binding {
  readonly aws: readonly Narrowed<AwsTarget>[];
  readonly google: readonly Narrowed<GoogleTarget>[];
}

const sameName = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

export function bindingOf(operator: OperatorConfig, name: string): Binding {
  const bound = <Target extends AwsTarget | GoogleTarget>(targets: readonly Target[]) =>
    targets.flatMap((target) => {
      const listed = target.repositories.find(({ repository }) => sameName(repository, name));
      return listed && !target.sandbox ? [{ ...target, names: listed.names }] : [];
    });
  return { aws: bound(operator.aws), google: bound(operator.google) };
}

export function accountsOf({ aws, google }: Binding): string[] {
  return [...aws.map(({ account }) => account), ...google.map(({ project }) => project)];
}

export function isBound(binding: Binding): boolean {
  return accountsOf(binding).length > 0;
}

export function targetsOf({ aws, google }: Binding, purpose: "plan" | "apply"): Pick<Targets, "aws" | "google"> {
  return {
    aws: aws.map(({ account, region, names, ...roles }) => ({ account, region, names, role: roles[`${purpose}Role`] })),
    google: google.map(({ project, names, ...accounts }) => ({
      project,
      names,
      serviceAccount: accounts[`${purpose}ServiceAccount`],
    })),
  };
}

/** A repository bound to one account need not name it. */
export function overridesOf({ aws, google }: Binding): Overrides {
  const only = (values: string[]) => (unique(values).length === 1 ? values[0] : undefined);
  return {
    account: only(aws.map(({ account }) => account)),
    region: only(aws.map(({ region }) => region)),
    googleProject: only(google.map(({ project }) => project)),
  };
}

/** The other repositories that are bound to any of `accounts`. */
export function neighboursOf(operator: OperatorConfig, name: string, accounts: readonly string[]): string[] {
  const shared = [
    ...operator.aws.filter(({ account }) => accounts.includes(account)),
    ...operator.google.filter(({ project }) => accounts.includes(project)),
  ];
  const names = shared.flatMap(({ repositories }) => repositories.map(({ repository }) => repository.toLowerCase()));
  return unique(names).filter((other) => !sameName(other, name));
}
