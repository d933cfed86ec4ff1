import { type AwsTarget, allowsWrites, type GoogleTarget, type OperatorConfig } from "../../config/operator.ts";
import { DENY_ALL, type Sandbox } from "../../examples/sandbox.ts";
import type { Targets } from "../../services/connection/connect.ts";

type Marked<Target extends AwsTarget | GoogleTarget> = Target & {
  readonly sandbox: NonNullable<Target["sandbox"]>;
  readonly names?: readonly string[];
};

/** The operator's targets that are sandboxes, and that may be written. */
interface Sandboxes {
  readonly aws: readonly Marked<AwsTarget>[];
  readonly google: readonly Marked<GoogleTarget>[];
}

/** With `repositoryId`, only those that it is bound to, narrowed to its names. */
export function sandboxesOf(operator: OperatorConfig, repositoryId?: number): Sandboxes {
  const marked = <Target extends AwsTarget | GoogleTarget>(targets: readonly Target[]) =>
    targets.flatMap((target): Marked<Target>[] => {
      const { sandbox, repositories } = target;
      const bound = repositories.find(({ id }) => id !== undefined && id === repositoryId);
      if (!sandbox || !allowsWrites(target) || (repositoryId !== undefined && !bound)) return [];
      return [{ ...target, sandbox, names: bound?.names && [...bound.names, `${DENY_ALL}-*`] }];
    });
  return { aws: marked(operator.aws), google: marked(operator.google) };
}

/** A run reads and writes as one identity: the one for applies. */
export function accessTo({ aws, google }: Sandboxes): Pick<Targets, "aws" | "google"> {
  return {
    aws: aws.map(({ account, region, names, externalId, applyRole }) => ({
      account,
      region,
      names,
      externalId,
      role: applyRole,
    })),
    google: google.map(({ project, names, applyServiceAccount }) => ({
      project,
      names,
      serviceAccount: applyServiceAccount,
    })),
  };
}

/** A repository's examples run in the first sandbox of each cloud that it is bound to. */
export function sandboxFor(operator: OperatorConfig, repositoryId: number) {
  const { aws, google } = sandboxesOf(operator, repositoryId);
  // This goes to code that evaluates a pull request, so it leaves out the roles and the external id.
  const sandbox: Sandbox = {
    aws: aws.map(({ account, region, sandbox }) => ({ account, region, sandbox }))[0],
    google: google.map(({ project, sandbox }) => ({ project, sandbox }))[0],
  };
  return { sandbox, access: accessTo({ aws: aws.slice(0, 1), google: google.slice(0, 1) }) };
}
