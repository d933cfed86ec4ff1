/**
 * Which parts of a project are sensitive is found by evaluating it a second time, with a symbol in place of each
 * sensitive value. Symbols pass through every function, loop and module, so whatever comes out the same both times
 * does not depend on a secret, and everything else does:
 *
 *     name = "${upper(var.secret)}-reader"     real: HUSH-reader     redacted: ${upper(sensitive)}-reader
 */

import { groupBy } from "../../../core/collections.ts";
import { sameJson } from "../../../core/json.ts";
import type { Resource } from "../../../core/resource.ts";
import { SENSITIVE, type Secret } from "../../../core/sensitive.ts";
import { fitsAround, symbol, symbolsIn } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { FUNCTIONS } from "../../../hcl/functions/index.ts";
import type { ParsedProject, UnreadInput } from "../../project.ts";
import type { Run } from "../evaluation/run.ts";

export interface Evaluation {
  readonly run: Run;
  readonly parsed: ParsedProject;
}

/** The project as really evaluated, with its sensitive parts marked. */
export function withRedactions(real: Evaluation, redacted: Evaluation): ParsedProject {
  const { project, resources, unreadInputs } = real.parsed;
  const byAddress = new Map(redacted.parsed.resources.map((resource) => [resource.address, resource]));
  const byBlock = groupBy(redacted.parsed.resources, ({ block }) => block);
  const counterpartOf = ({ address, block }: Resource) =>
    byAddress.get(address) ??
    byBlock.get(block)?.find((other) => fitsAround(address, other.address.replaceAll("[*]", `[${symbol("key")}]`)));
  const actors = project.actors.filter((actor) => !redacted.parsed.project.actors.includes(actor));
  const counterparts = new Map(redacted.parsed.unreadInputs.map((unreadInput) => [unreadInput.id, unreadInput]));
  const isOpen = ({ id, content, values }: UnreadInput) =>
    sameJson([content, values], [counterparts.get(id)?.content, counterparts.get(id)?.values]);
  const ownErrors = [...real.run.errors].filter((message) => !redacted.run.errors.has(message));
  return {
    ...real.parsed,
    unreadInputs: unreadInputs.map((unreadInput) => ({
      ...unreadInput,
      ...(!isOpen(unreadInput) && { values: null }),
      reason: ownErrors.reduce(withoutNames, unreadInput.reason),
    })),
    resources: resources.map((resource) => marked(resource, counterpartOf(resource))),
    secrets: [...actors.map((text) => ({ text, shown: SENSITIVE })), ...instanceKeys(real.run, redacted.run)],
  };
}

/** Without a counterpart, as when the second evaluation met a limit, every field counts as sensitive. */
function marked(resource: Resource, counterpart: Resource | undefined): Resource {
  const { fields, destination } = counterpart ?? { fields: {}, destination: resource.destination };
  const isSame = sameJson([fields, destination], [resource.fields, resource.destination]);
  return isSame ? resource : { ...resource, redacted: { fields, destination } };
}

/** An error that only the real value causes can quote part of it, as one in a sensitive template does. */
function withoutNames(reason: string, error: string): string {
  const isFunction = (name: string) => FUNCTIONS.has(name);
  const bare = error.replace(/`([^`]*)`/g, (quoted, name: string) => (isFunction(name) ? quoted : code(SENSITIVE)));
  return reason.replace(error, () => bare);
}

/** Each sensitive instance key in both forms that could be shown: in an address, and in the label of a symbol. */
function instanceKeys(real: Run, redacted: Run): Secret[] {
  return [...real.keyedSteps]
    .filter((step) => !redacted.keyedSteps.has(step))
    .flatMap((step) => {
      const shown = `${step.slice(0, step.indexOf("["))}[${SENSITIVE}]`;
      return [step, ...symbolsIn(symbol(step)).map(({ label }) => label)].map((text) => ({ text, shown }));
    });
}
