import type { Finding, Position } from "../core/finding.ts";
import { RULE_IDS } from "../core/rule-ids.ts";
import type { Plan } from "../plan/index.ts";
import { printableJson } from "./json.ts";
import { pathInUrl } from "./markdown.ts";

const UNCHECKED = { family: "unchecked", severity: "warning", summary: "Part of the change was not checked" };

/**
 * SARIF 2.1.0. Code scanning fails a pull request on any result in its lines, so only what the change introduces is
 * a result. What is unchecked is one too, or it would look clean there.
 */
export function renderSarif(plan: Plan, version: string): string {
  const rules = Object.entries({ ...RULE_IDS, unchecked: UNCHECKED }).map(([id, { family, severity, summary }]) => ({
    id,
    shortDescription: { text: summary },
    defaultConfiguration: { level: severity },
    properties: { tags: [family] },
  }));
  const unchecked = plan.unchecked.map((gap) => ({
    ruleId: "unchecked",
    level: UNCHECKED.severity,
    message: messageOf(gap.reason),
    locations: [locationOf(gap)],
    properties: { side: gap.side, cause: gap.cause },
  }));
  return printableJson({
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "Latchkey", semanticVersion: version, rules } },
        results: [...plan.findings.filter(({ introduced }) => introduced).map(resultOf), ...unchecked],
      },
    ],
  });
}

function resultOf(finding: Finding) {
  const { id, rule, severity, message, side, accepted } = finding;
  return {
    ruleId: rule,
    level: severity,
    message: messageOf(message),
    locations: [locationOf(finding)],
    partialFingerprints: { "latchkey/v1": id },
    suppressions: accepted && [{ kind: "external", justification: accepted.reason }],
    properties: { side },
  };
}

/** In SARIF's plain text, brackets make a link and braces a placeholder. */
function messageOf(text: string) {
  return { text: text.replace(/[[\]\\]/g, "\\$&").replace(/[{}]/g, "$&$&") };
}

function locationOf({ file, line }: Position) {
  return { physicalLocation: { artifactLocation: { uri: pathInUrl(file) }, region: { startLine: Math.max(line, 1) } } };
}
