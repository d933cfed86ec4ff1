import type { z } from "zod";
import { UserError } from "../core/errors.ts";
import type { Position } from "../core/finding.ts";
import { oneLine } from "../core/text.ts";
import { linesAt, parseYaml, type YamlDocument, YamlError } from "../source/yaml.ts";
import { missingIds, operatorIssues, repositoryIssues } from "./consistency.ts";
import { type ConfigIssue, configIssuesOf } from "./issues.ts";
import { type OperatorConfig, operatorSchema } from "./operator.ts";
import { type RepositoryConfig, repositorySchema } from "./repository.ts";

export interface ConfigDiagnostic extends Position {
  readonly message: string;
}

/** The message has one line for each mistake. */
export class ConfigError extends UserError {
  readonly diagnostics: readonly ConfigDiagnostic[];

  constructor(diagnostics: readonly ConfigDiagnostic[]) {
    super(diagnostics.map(({ file, line, message }) => `${oneLine(file)}:${line}: ${message}`).join("\n"));
    this.diagnostics = diagnostics;
  }
}

const MAX_DIAGNOSTICS = 10;

/** An empty file gives the defaults. Throws a `ConfigError`. */
export function parseRepositoryConfig(text: string, file: string): RepositoryConfig {
  return parseConfig(repositorySchema, repositoryIssues, text, file);
}

/** An empty file binds nothing. Throws a `ConfigError`. */
export function parseOperatorConfig(text: string, file: string): OperatorConfig {
  return parseConfig(operatorSchema, operatorIssues, text, file);
}

/** The same for the server, which also requires each repository's id. */
export function parseServerConfig(text: string, file: string): OperatorConfig {
  return parseConfig(operatorSchema, (config) => [...operatorIssues(config), ...missingIds(config)], text, file);
}

function parseConfig<T>(schema: z.ZodType<T>, check: (config: T) => ConfigIssue[], text: string, file: string): T {
  const { value, lines } = onlyDocument(text, file);
  // Compiling a schema takes longer than checking one file without.
  const result = schema.safeParse(value, { reportInput: true, jitless: true });
  const issues = result.success
    ? check(result.data)
    : result.error.issues.flatMap((issue) => configIssuesOf(issue, schema));
  if (result.success && issues.length === 0) return result.data;
  const diagnostics = issues.map(({ path, message }) => ({ file, line: linesAt(lines, path).line, message }));
  throw new ConfigError(diagnostics.sort((a, b) => a.line - b.line).slice(0, MAX_DIAGNOSTICS));
}

function onlyDocument(text: string, file: string): YamlDocument {
  try {
    const [first = { value: {}, lines: { line: 1, endLine: 1 } }, second] = parseYaml(text);
    if (second) throw new YamlError("a config file holds one YAML document", second.lines.line, 1);
    return first;
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    // Text copied from a web page often has these, and they look like spaces.
    const hint = text.includes("\u00A0") ? ". The file has no-break spaces; replace them with plain ones" : "";
    throw new ConfigError([{ file, line: error.line, message: error.reason + hint }]);
  }
}
