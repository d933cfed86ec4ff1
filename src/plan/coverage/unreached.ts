/**
 * A file that was evaluated can still hold access that shows in no result: in a branch that assumed values pass over,
 * inside an expression whose value is unknown, in a provisioner, or in a module that a default turns off. So the terms
 * that an edit writes into such files are looked for in what the evaluation gave.
 */

import { posix } from "node:path";
import { getOrCompute, groupBy, unique, uniqueBy } from "../../core/collections.ts";
import type { Entry } from "../../core/entry.ts";
import type { Unchecked } from "../../core/finding.ts";
import { fieldsText } from "../../core/resource.ts";
import { hasUnknown, isSymbol } from "../../core/symbol.ts";
import { code, listOf } from "../../core/text.ts";
import { isRight, type Term, type TermKind, termsIn } from "../../policy/terms.ts";
import { isDocument, policyOf } from "../../services/documents.ts";
import { memoizeByPaths } from "../../source/file-lists.ts";
import { wantedBy } from "../../tools/claims.ts";
import type { ParsedProject } from "../../tools/project.ts";
import { COMMENT, VOCABULARY } from "../../tools/unread/access-part.ts";
import { LANGUAGES } from "../../tools/unread/sources.ts";
import type { Unconsumed } from "../../tools/unread/unconsumed.ts";
import type { ProjectGroup } from "../diff/project-groups.ts";
import type { ChangedInput, Found } from "./change.ts";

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

/** Telling what is unused takes each file's whole module, so that waits until there is something to list. */
export async function findUnreached(input: ChangedInput, listed: readonly Unchecked[]): Promise<Found> {
  const found = await search(input, listed, false);
  return found.unchecked?.length ? search(input, listed, true) : found;
}

async function search(
  { paths, sides, projects }: ChangedInput,
  listed: readonly Unchecked[],
  skipsUnused: boolean,
): Promise<Found> {
  const byRow: TermsByRow = new Map();
  const written = (side: Unconsumed) => writtenIn(paths, side, byRow, skipsUnused);
  const [before, after] = await Promise.all([written(sides.base), written(sides.head)]);
  const [come, gone] = [surplus(after, before), surplus(before, after)];
  if (come.length === 0) return {};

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
  const undecided = come.some(isInNewModule) ? foldersWithUnknownRights(projects) : new Set();
  const isOption = (term: Written) =>
    earlier !== later && isInNewModule(term) && !(isRight(term) && undecided.has(posix.dirname(term.file)));
  // A right that no result shows may lie in something unchecked of the same project, which is listed already.
  const partlyUnchecked = projects.head.filter(({ project }) => listed.some((item) => item.project === project.id));
  const unreached = come
    .filter((term) => hidden.has(term) || (earlier === later && replacesHidden(term)))
    .filter(({ file }) => !partlyUnchecked.some(({ inputs }) => inputs.some((input) => holdsFile(input, file))));

  const unchecked = [
    ...groupBy(
      unreached.filter((term) => !isOption(term)),
      ({ file }) => file,
    ),
  ].map(([file, terms]) => {
    const reason = `${code(file)} now names ${namesOf(terms)} where nothing that is simulated takes it, as in a branch that the known values pass over. Review it by hand, or give the variables their real values in the config.`;
    return { file, line: terms[0].line, reason };
  });
  const assumptions = [...groupBy(unreached.filter(isOption), ({ file }) => posix.dirname(file))].map(
    ([folder, terms]) =>
      `New module ${code(folder)} names ${namesOf(terms)} where nothing that is simulated takes it. That is taken for an option which is left off.`,
  );
  return { unchecked, assumptions };
}

function namesOf(terms: readonly Written[]): string {
  const shown = unique(terms.filter(({ text }) => VOCABULARY.test(text)).map(({ text }) => code(text)));
  return shown.length > 0 ? listOf(shown, MOST_SHOWN) : "a policy or a principal";
}

/** Whether the input is that file, or the folder of code that the file is in. */
function holdsFile(input: string, file: string): boolean {
  return input === file || input === `${posix.dirname(file)}/`.replace(/^\.\//, "");
}

/** The folders whose resources grant a policy, a role or an action that is wholly unknown, and so may be any that is written there. */
function foldersWithUnknownRights({ base, head }: ProjectGroup): Set<string> {
  const grantsUnknown = (entry: Entry) => {
    if (!isDocument(entry)) return isSymbol(entry.item[0]) && hasUnknown(entry.item[0]);
    const { opaque, statements } = policyOf(entry);
    return opaque.length > 0 || statements.some(({ effect, actions }) => effect === "Allow" && actions?.some(isSymbol));
  };
  const resources = head.filter((parsed) => !base.includes(parsed)).flatMap((parsed) => parsed.resources);
  return new Set(
    resources.filter((resource) => wantedBy(resource).some(grantsUnknown)).map(({ span }) => posix.dirname(span.file)),
  );
}

async function writtenIn(
  paths: readonly string[],
  side: Unconsumed,
  byRow: TermsByRow,
  skipsUnused: boolean,
): Promise<Written[]> {
  const evaluated = paths.filter((path) => side.snapshot.files.has(path) && side.isConsumedWhole(path));
  const found = evaluated.map(async (path) => {
    const file = side.snapshot.realPath(path);
    const text = (await side.text(path)).replace(COMMENT, "").replace(GRANTS_NOTHING, (part) => part.replace(/./g, ""));
    const language = LANGUAGES.find(({ isCodeFile }) => isCodeFile(file));
    const unused = skipsUnused && language ? await language.unusedParts(side.snapshot, file) : [];
    return text.split("\n").flatMap((row, index) => {
      if (unused.some(({ line, endLine }) => line <= index + 1 && index < endLine)) return [];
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
