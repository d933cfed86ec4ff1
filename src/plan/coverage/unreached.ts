/**
 * A file that was evaluated can still hold access that shows in no result: in a branch that assumed values pass over,
 * inside an expression whose value is unknown, in a provisioner, or in a module that a default turns off. So the terms
 * that an edit writes into such files are looked for in what the evaluation gave.
 */

import { posix } from "node:path";
import { getOrCompute, groupBy, uniqueBy } from "../../core/collections.ts";
import { fieldsText } from "../../core/resource.ts";
import { code, listOf } from "../../core/text.ts";
import { type Term, type TermKind, termsIn } from "../../policy/terms.ts";
import { memoizeByPaths } from "../../source/file-lists.ts";
import type { ParsedProject } from "../../tools/project.ts";
import { COMMENT, VOCABULARY } from "../../tools/unread/access-part.ts";
import type { Sides } from "../../tools/unread/feeds.ts";
import type { Unconsumed } from "../../tools/unread/unconsumed.ts";
import type { ProjectGroup } from "../diff/project-groups.ts";

interface Written extends Pick<Term, "kind" | "text"> {
  readonly file: string;
  readonly line: number;
}

/** The two sides have most of their rows in common. */
type TermsByRow = Map<string, Term[]>;

/** Prose, the identity that a provider or a backend signs in as, and the ids and keys by which state is addressed. */
const GRANTS_NOTHING =
  /\b(description|error_message|role_arn|impersonate_service_account)"?\s*[=:]\s*(".*|<<-?(\w+)\n[\s\S]*?(\n[ \t]*\3\b|$))|(?<=^|\n)(import|moved|removed)\s*\{[ \t\r]*\n[\s\S]*?(\n\}|$)|(?<=^|\s)\/\*[\s\S]*?(\*\/|$)/g;
/** Nearly every resource names the ARN of some other. */
const GRANTING: readonly TermKind[] = ["right", "principal"];
const WILDCARD = "*";
/** What evaluation fills in. */
const PLACEHOLDER = /\$?\{\{?[^{}]*\}\}?|%[sdv]/;
const MOST_SHOWN = 6;

const foldersIn = memoizeByPaths((paths) => new Set(paths.map(posix.dirname)));

/** `paths` are the changed files. There is at most one entry for each. */
export async function findUnreached(
  paths: readonly string[],
  sides: Sides,
  projects: ProjectGroup,
): Promise<{ file: string; line: number; reason: string }[]> {
  const byRow: TermsByRow = new Map();
  const [before, after] = await Promise.all([writtenIn(paths, sides.base, byRow), writtenIn(paths, sides.head, byRow)]);
  const [come, gone] = [surplus(after, before), surplus(before, after)];
  if (come.length === 0) return [];

  const [earlier, later] = [resultsOf(projects.base, projects.head), resultsOf(projects.head, projects.base)];
  const grants = ({ kind }: Written) => GRANTING.includes(kind);
  const hidden = new Set(come.filter((term) => grants(term) && !isIn(later, term)));
  const hiddenBefore = groupBy(
    gone.filter((term) => !isIn(earlier, term)),
    ({ file }) => file,
  );
  const replacesHidden = (term: Written) =>
    hiddenBefore.get(term.file)?.some((old) => term.text === WILDCARD || (grants(old) && grants(term)));
  // A change that shows something may well bring a module with options that it does not use.
  const isKnown = (folder: string) =>
    foldersIn(sides.base.snapshot).has(folder) || projects.head.some(({ project }) => project.root === folder);
  const isInNewModule = ({ file }: Written) => !isKnown(posix.dirname(file));
  const unreached = come.filter((term) =>
    earlier === later ? hidden.has(term) || replacesHidden(term) : hidden.has(term) && !isInNewModule(term),
  );

  return [...groupBy(unreached, ({ file }) => file)].map(([file, terms]) => {
    const shown = terms.filter(({ text }) => VOCABULARY.test(text)).map(({ text }) => code(text));
    const what = shown.length > 0 ? listOf(shown, MOST_SHOWN) : "a policy or a principal";
    const reason = `${code(file)} now names ${what} where nothing that is simulated takes it, as in a branch that the known values pass over. Review it by hand, or give the variables their real values in the config.`;
    return { file, line: terms[0].line, reason };
  });
}

async function writtenIn(paths: readonly string[], side: Unconsumed, byRow: TermsByRow): Promise<Written[]> {
  const evaluated = paths.filter((path) => side.snapshot.files.has(path) && side.isConsumedWhole(path));
  const found = evaluated.map(async (path) => {
    const file = side.snapshot.realPath(path);
    const text = (await side.text(path)).replace(COMMENT, "").replace(GRANTS_NOTHING, (part) => part.replace(/./g, ""));
    return text.split("\n").flatMap((row, index) => {
      // A bare account id is as often the owner of an image.
      const terms = getOrCompute(byRow, row, () => termsIn(row)).filter((term) => !/^\d+$/.test(term.text));
      const wildcards = row.includes(`"${WILDCARD}"`) ? [{ kind: "resource", text: WILDCARD } as const] : [];
      return [...terms, ...wildcards].map((term) => ({ ...term, file, line: index + 1 }));
    });
  });
  return (await Promise.all(found)).flat();
}

/** The terms that are written more often than among `others`, once for each file in which that is so. */
function surplus(terms: readonly Written[], others: readonly Written[]): Written[] {
  const exceeding = (key: (term: Written) => string) => {
    const [own, theirs] = [groupBy(terms, key), groupBy(others, key)];
    return (term: Written) => (own.get(key(term))?.length ?? 0) > (theirs.get(key(term))?.length ?? 0);
  };
  const inFile = ({ file, text }: Written) => `${file} ${text}`;
  return uniqueBy(terms.filter(exceeding(({ text }) => text)).filter(exceeding(inFile)), inFile);
}

/** All that the projects which the change affects were evaluated to, as one text. */
function resultsOf(side: readonly ParsedProject[], others: readonly ParsedProject[]): string {
  const results = side
    .filter((parsed) => !others.includes(parsed))
    .flatMap(({ project, resources, unreadInputs }) => {
      const unread = unreadInputs.flatMap(({ content, values }) => values ?? content ?? []);
      return [...resources.map(fieldsText), ...[...project.actors, ...unread].map((result) => JSON.stringify(result))];
    });
  return results.sort().join("\n");
}

function isIn(results: string, { text }: Written): boolean {
  return text.split(PLACEHOLDER).every((part) => results.includes(part));
}
