/** Who may make a request, directly or by a path. */

import { unique, uniqueBy } from "../../core/collections.ts";
import type { Entry } from "../../core/entry.ts";
import { code } from "../../core/text.ts";
import { contains } from "../../policy/wildcard.ts";
import type { AccessRequest, Edge, Grant, Principal } from "../../services/graph.ts";
import { SERVICES } from "../../services/index.ts";
import { type AccessGraph, isCertain, type Path } from "./access-graph.ts";

/** A path, and what lets the principal at its end make the request. */
export interface Access {
  readonly path: Path;
  readonly holder: Principal;
  readonly request: AccessRequest;
  readonly grant: Grant;
  readonly isCertain: boolean;
}

/** The request, then its part on each resource that it matches, since a resource's policy answers only for that resource. */
export function withParts(request: AccessRequest, entries: Iterable<Entry>): AccessRequest[] {
  const parts = SERVICES.flatMap(({ graph }) => graph.resourcesMatching?.(request.resource, entries) ?? []);
  return unique([request.resource, ...parts]).map((resource) => ({ ...request, resource }));
}

/** The request, then what other services must allow for it, such as Lake Formation for a Glue table. */
export function withCounterparts(request: AccessRequest): AccessRequest[] {
  return [request, ...SERVICES.flatMap(({ graph }) => graph.counterparts?.(request) ?? [])];
}

/** What may deny the access that is found in these places. */
export function unseenDenies(places: readonly string[]): string[] {
  return unique(unique(places).flatMap((place) => SERVICES.flatMap(({ graph }) => graph.unseenDenies?.(place) ?? [])));
}

/** What the path's edges take for granted. */
export function assumptionsOn(path: Path): string[] {
  return path.flatMap(({ assumption }) => assumption ?? []);
}

/** The principal's shortest way to make any of the requests. A certain one comes first. */
export function accessOf(
  graph: AccessGraph,
  principal: Principal,
  requests: readonly AccessRequest[],
  isUsable?: (edge: Edge) => boolean,
): Access | undefined {
  const waysOf = (holder: Principal, path: Path) =>
    requests.flatMap((request): Access[] => {
      const grant = graph.grant(holder, request);
      return grant ? [{ path, holder, request, grant, isCertain: isCertain([...path, grant]) }] : [];
    });
  const direct = waysOf(principal, []).find((way) => way.isCertain);
  if (direct) return direct;
  const ways = graph.reach(principal, isUsable).flatMap((reached) => waysOf(reached.principal, reached.path));
  return ways.find((way) => way.isCertain) ?? ways[0];
}

/** The parts of the request that are told apart, in any of the graphs, for the principal or for whom it can act as. */
export function partsFor(
  graphs: readonly AccessGraph[],
  principal: Principal,
  request: AccessRequest,
  isUsable: (edge: Edge) => boolean,
): AccessRequest[] {
  const parts = graphs.flatMap((side) =>
    side
      .reach(principal, isUsable)
      .flatMap((reached) =>
        SERVICES.flatMap(({ graph }) => graph.parts?.(reached.principal, request, side.view) ?? []),
      ),
  );
  return uniqueBy(parts, ({ action, resource, within }) => `${action} ${resource} ${within}`);
}

/** Whether one of the globs, in which `*` matches any text, names the principal. */
export function isNamedBy(globs: readonly string[], { spellings }: Principal): boolean {
  return globs
    .flatMap((glob) => [glob, ...SERVICES.flatMap(({ model }) => model.equivalentGlobs?.(glob) ?? [])])
    .some((glob) => spellings.some((spelling) => contains(glob.toLowerCase(), spelling.toLowerCase())));
}

/** Why nobody could make the request as it is written, in whole sentences. */
export async function faultOfRequest(request: AccessRequest): Promise<string | undefined> {
  const answers = await Promise.all(SERVICES.map(({ graph }) => graph.checkRequest?.(request)));
  if (answers.includes(true)) return undefined;
  return (
    answers.find((answer) => typeof answer === "string") ??
    `Latchkey cannot decide ${code(request.action)} on ${code(request.resource)}. Give an IAM action and an ARN, a Lake Formation permission and a Glue ARN, or a Google permission and \`gs://BUCKET\` or \`bq://PROJECT.DATASET\`.`
  );
}
