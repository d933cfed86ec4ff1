/** What cannot be opened cannot be shown to have no bearing. A reader that took it as an input has said so itself. */

import pLimit from "p-limit";
import { fault, UserError } from "../../core/errors.ts";
import { code } from "../../core/text.ts";
import { aboutFiles, type ChangedInput, type Found, READS_AT_ONCE, wayOut } from "./change.ts";

/** Most submodules that no manifest refers to hold build tools or libraries. Only the path says what one is for. */
const INFRASTRUCTURE_PATH =
  /iam|access|polic|role|infra|iac|terra|cloud|crossplane|helm|chart|manifest|k8s|kube|deploy/i;

export async function findUnopened({ paths, sides: { head }, projects }: ChangedInput): Promise<Found> {
  const { snapshot } = head;
  const unconsumed = paths.filter((path) => !head.isConsumedWhole(path));
  const faults = await pLimit(READS_AT_ONCE).map(unconsumed, async (file) => {
    if (snapshot.brokenLinks.has(file) && INFRASTRUCTURE_PATH.test(file))
      return { file, why: `${code(file)} is a submodule or a link whose content is not read` };
    const content = snapshot.files.has(file) && (await snapshot.read(file).catch(fault));
    return content instanceof UserError ? { file, why: content.message } : [];
  });
  const isReferredTo = (path: string) =>
    projects.head.some(({ inputs }) => inputs.some((input) => input.startsWith(`${path}/`)));
  const others = unconsumed.filter(
    (path) => snapshot.brokenLinks.has(path) && !INFRASTRUCTURE_PATH.test(path) && !isReferredTo(path),
  );
  return {
    unchecked: faults.flat().map(({ file, why }) => ({ file, line: 1, reason: `${why}. ${wayOut(file)}` })),
    assumptions: aboutFiles(
      others,
      (names) => `A submodule or link that no manifest refers to is not read, so access in ${names} would be missed.`,
    ),
  };
}
