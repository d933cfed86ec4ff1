import { code } from "../core/text.ts";
import { type ConfigIssue, nearest } from "./issues.ts";
import { type OperatorConfig, repositoryBindingsOf } from "./operator.ts";
import type { RepositoryConfig } from "./repository.ts";

/** The mistakes that lie between keys, which a schema cannot see. */
export function repositoryIssues(config: RepositoryConfig): ConfigIssue[] {
  return [...projectIssues(config), ...guardIssues(config)];
}

/** A finding's id holds its guard's name. */
function guardIssues({ guards }: RepositoryConfig): ConfigIssue[] {
  return guards.flatMap(({ name }, index) =>
    guards.findIndex((other) => other.name === name) < index
      ? [{ path: ["guards", index, "name"], message: `Two guards are called ${code(name)}.` }]
      : [],
  );
}

function projectIssues(config: RepositoryConfig): ConfigIssue[] {
  const defined = Object.keys(config.environments);
  return config.projects.flatMap(({ environments = [], varFiles = [] }, project) => {
    const issues: ConfigIssue[] = [];
    for (const [index, name] of environments.entries()) {
      const path = ["projects", project, "environments", index];
      if (!defined.includes(name)) {
        issues.push({ path, message: `${code(name)} is not defined under \`environments\`.${nearest(name, defined)}` });
      } else if (environments.indexOf(name) < index) issues.push({ path, message: `${code(name)} is listed twice.` });
    }
    for (const [index, pattern] of varFiles.entries()) {
      if (environments.length > 0 || !pattern.includes("{env}")) continue;
      const message = `${code(pattern)} uses \`{env}\`, but this project lists no \`environments\`.`;
      issues.push({ path: ["projects", project, "varFiles", index], message });
    }
    return issues;
  });
}

export function operatorIssues(config: OperatorConfig): ConfigIssue[] {
  return [...sandboxIssues(config), ...conflictingIds(config)];
}

/** A name passes to a new repository when the old one is renamed or deleted, so only an id can carry credentials. */
export function missingIds(config: OperatorConfig): ConfigIssue[] {
  return repositoryBindingsOf(config)
    .filter(({ id }) => id === undefined)
    .map(({ repository, path }) => ({
      path,
      message: `${code(repository)} needs its \`id\` on GitHub. \`latchkey doctor\` prints the line to add.`,
    }));
}

/** An entry that is copied and given only a new name would bind the first repository again. */
function conflictingIds(config: OperatorConfig): ConfigIssue[] {
  const bindings = repositoryBindingsOf(config).filter(({ id }) => id !== undefined);
  return bindings.flatMap(({ repository, id, path }, index) => {
    const other = bindings
      .slice(0, index)
      .find((earlier) => (earlier.id === id) !== (earlier.repository.toLowerCase() === repository.toLowerCase()));
    if (!other) return [];
    const conflict = `${code(repository)} has id ${id} here, and ${code(other.repository)} has id ${other.id} elsewhere`;
    return [{ path: [...path, "id"], message: `${conflict}. Give each repository one name and its own id.` }];
  });
}

/** Example tests run unreviewed manifests and delete what they make, so they never share a target with real access. */
function sandboxIssues(config: OperatorConfig): ConfigIssue[] {
  const targets = [
    ...config.aws.map(({ account, sandbox }, index) => ({ id: account, sandbox, path: ["aws", index, "sandbox"] })),
    ...config.google.map(({ project, sandbox }, index) => ({
      id: project,
      sandbox,
      path: ["google", index, "sandbox"],
    })),
  ];
  const managed = new Set(targets.filter(({ sandbox }) => !sandbox).map(({ id }) => id));
  return targets
    .filter(({ id, sandbox }) => sandbox && managed.has(id))
    .map(({ id, path }) => ({ path, message: `${code(id)} is both a sandbox and a managed target. Use it for one.` }));
}
