import { readFileSync } from "node:fs";
import type { Accepted, Finding, Position, Side } from "../core/finding.ts";
import { RULE_IDS } from "../core/rule-ids.ts";
import { code } from "../core/text.ts";
import type { Plan } from "../plan/index.ts";
import { printableJson } from "./json.ts";
import { clip, pathInUrl } from "./markdown.ts";
import { anchorFinder, type Sides } from "./sarif-anchors.ts";

const UNCHECKED = { family: "unchecked", severity: "warning", summary: "Part of the change was not checked" };
const UNCHECKED_HELP = `The change touches something that could hold access, and Latchkey could not simulate it. It may be safe or not.

**Fix:** follow the way forward in the message, or review that part by hand.`;
/** Code scanning takes 1,024 characters. */
const MAX_DESCRIPTION = 1000;

/**
 * SARIF 2.1.0. Code scanning fails a pull request on any result in its lines, so only what the change introduces is
 * a result. What is unchecked is one too, or it would look clean there.
 */
export async function renderSarif(plan: Plan, version: string, sides: Sides): Promise<string> {
  const anchorOf = anchorFinder(sides);
  const placed = async (found: Position & { side: Side }, text: string) => {
    const anchor = await anchorOf(found);
    const isMoved = found.side === "base" || anchor.file !== found.file || anchor.line !== found.line;
    const origin = `Found at ${code(`${found.file}:${found.line}`)}${found.side === "base" ? ", before the change" : ""}.`;
    return { message: plainMessage(isMoved ? `${text} ${origin}` : text), locations: [locationOf(anchor)] };
  };
  const findings = plan.findings
    .filter(({ introduced }) => introduced)
    .map(async (finding) => ({ ...resultOf(finding), ...(await placed(finding, finding.message)) }));
  const unchecked = plan.unchecked.map(async (item) => ({
    ruleId: "unchecked",
    ...standingOf(UNCHECKED.severity, item.accepted),
    properties: { side: item.side, cause: item.cause },
    ...(await placed(item, item.reason)),
  }));
  return printableJson({
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "Latchkey", semanticVersion: version, rules: describeRules() } },
        results: await Promise.all([...findings, ...unchecked]),
      },
    ],
  });
}

/** A rule's help is its section of the manual, which ships in the package. Links into the manual would lead nowhere. */
function describeRules() {
  const manual = readFileSync(new URL("../../docs/rules.md", import.meta.url), "utf8").replaceAll("\r", "");
  const sections = new Map(
    [...manual.matchAll(/^### (\S+)\n(.*?)(?=^##+ |$(?!.))/gms)].map(([, id, text = ""]) => [
      id,
      text.trim().replace(/\[([^\]]+)\]\((?!https:)[^)]+\)/g, "$1"),
    ]),
  );
  return Object.entries({ ...RULE_IDS, unchecked: UNCHECKED }).map(([id, { family, severity, summary }]) => {
    const markdown = id === "unchecked" ? UNCHECKED_HELP : (sections.get(id) ?? summary);
    const text = markdown.replace(/^```.*\n/gm, "").replace("**Fix:**", "Fix:");
    const [opening = ""] = text.replace(/^(Error|Warning|Note)\. /, "").split("\n\n");
    return {
      id,
      shortDescription: { text: summary },
      fullDescription: { text: clip(opening.replaceAll("\n", " "), MAX_DESCRIPTION) },
      help: { text, markdown },
      defaultConfiguration: { level: severity },
      properties: { tags: [family] },
    };
  });
}

function resultOf({ id, rule, severity, side, accepted }: Finding) {
  return {
    ruleId: rule,
    ...standingOf(severity, accepted),
    partialFingerprints: { "latchkey/v1": id },
    properties: { side },
  };
}

/** Code scanning ignores `suppressions`, and would fail its check on an accepted error. */
function standingOf(level: string, accepted: Accepted | undefined) {
  return accepted ? { level: "note", suppressions: [{ kind: "external", justification: accepted.reason }] } : { level };
}

/** In SARIF's plain text, brackets make a link and braces a placeholder. */
function plainMessage(text: string) {
  return { text: text.replace(/[[\]\\]/g, "\\$&").replace(/[{}]/g, "$&$&") };
}

function locationOf({ file, line }: Position) {
  return { physicalLocation: { artifactLocation: { uri: pathInUrl(file) }, region: { startLine: Math.max(line, 1) } } };
}
