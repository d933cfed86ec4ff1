import { splitObject } from "../../core/entry.ts";
import { asList, isObject, type Json, type JsonObject, mapStrings } from "../../core/json.ts";
import { partitionOf, regionalPlace, splitPlace } from "../../core/places.ts";
import type { Resource } from "../../core/resource.ts";
import { replaceSymbols, symbolsIn } from "../../core/symbol.ts";
import { arnOfObject } from "../../services/aws/iam/model.ts";
import type { Scaffold } from "../../services/connection/scaffolding.ts";
import { claimsOf, wantedBy } from "../../tools/claims.ts";
import { without } from "../../tools/kubernetes/tree.ts";
import { wordFrom } from "../read/placeholders.ts";
import { DENY_ALL, EXPIRY_TAG, RUN_TAG, type Sandbox } from "../sandbox.ts";
import { Renamer } from "./rename.ts";
import { SANDBOX_TYPES } from "./rules.ts";

/** What sets one run's objects apart from all else. */
export interface RunIdentity {
  /** Also the suffix of every name. */
  readonly runId: string;
  /** Seconds since 1970. */
  readonly expires: number;
}

/** Of the object that the resource creates, if it creates one. */
const sandboxTypeOf = (resource: Resource) => SANDBOX_TYPES.get(wantedBy(resource)[0]?.kind ?? "");

export function tagsOf({ runId, expires }: RunIdentity): Record<string, string> {
  return { [RUN_TAG]: runId, [EXPIRY_TAG]: String(expires) };
}

/** The resources as they are made in the sandbox: renamed, tagged, bounded, and without settings that would prevent their deletion. */
export function isolate(
  declared: readonly Resource[],
  glue: readonly Scaffold[],
  sandbox: Sandbox,
  identity: RunIdentity,
) {
  const retargeted = declared.map((resource) => retarget(resource, sandbox, identity.runId));
  const databases = glue.map((scaffold) => retargetScaffold(scaffold, sandbox, identity.runId));
  const renamer = new Renamer(retargeted, databases, identity.runId, sandbox.aws?.account);
  const renamed = retargeted.map((resource) => renamer.resource(resource));
  const resources = withBoundaries(renamed, sandbox, identity.runId).map((resource) => withTags(resource, identity));
  return { resources, scaffolds: [...resources.flatMap(bucketsOf), ...databases.map((own) => renamer.scaffold(own))] };
}

/** Fills in the values that the tool would generate, such as the end of a name that has only a prefix. */
function withGenerated<T extends Json>(value: T, runId: string): T {
  const generated = symbolsIn(value).filter(({ kind }) => kind === "generated");
  const words = new Map(generated.map(({ token }) => [token, wordFrom([runId, token])]));
  return mapStrings(value, (text) => replaceSymbols(text, words));
}

/** Whichever account the example's provider points at, the sandbox takes its place. */
function retarget(resource: Resource, { aws, google }: Sandbox, runId: string): Resource {
  const { account, googleProject } = resource.destination;
  const fields = withGenerated(without(resource.fields, "deletion_policy"), runId);
  return {
    ...resource,
    destination: {
      ...resource.destination,
      account: aws?.account ?? account,
      googleProject: google?.project ?? googleProject,
    },
    fields: aws ? mapStrings(fields, (text) => text.replaceAll(account, aws.account)) : fields,
    credentials: undefined,
    setOnce: undefined,
    lifecycle: {},
  };
}

function retargetScaffold(scaffold: Scaffold, { aws }: Sandbox, runId: string): Scaffold {
  if (scaffold.type === "bucket" || !aws) return scaffold;
  const place = regionalPlace(aws.account, splitPlace(scaffold).region ?? aws.region);
  return withGenerated({ ...scaffold, place }, runId);
}

function withField(resource: Resource, field: string, value: Json): Resource {
  const spelled = claimsOf(resource).resourceType.spelling?.(field) ?? field;
  return { ...resource, fields: { ...resource.fields, [spelled]: value } };
}

function withBoundaries(resources: readonly Resource[], { aws }: Sandbox, runId: string): readonly Resource[] {
  const first = resources.find((resource) => sandboxTypeOf(resource)?.bounded);
  if (!first || !aws) return resources;
  const boundary = aws.sandbox.boundary ?? `${DENY_ALL}-${runId}`;
  const arn = boundary.startsWith("arn:")
    ? boundary
    : arnOfObject(partitionOf(aws.region), aws.account, `policy/${boundary}`);
  const bounded = resources.map((resource) =>
    sandboxTypeOf(resource)?.bounded ? withField(resource, "permissions_boundary", arn) : resource,
  );
  if (aws.sandbox.boundary !== undefined) return bounded;
  const policy = { Version: "2012-10-17", Statement: [{ Effect: "Deny", Action: "*", Resource: "*" }] };
  const denyAll: Resource = {
    address: DENY_ALL,
    block: DENY_ALL,
    dialect: "terraform",
    type: "aws_iam_policy",
    destination: first.destination,
    fields: { name: boundary, policy: JSON.stringify(policy) },
    lifecycle: {},
    uses: [],
    span: first.span,
    fieldSpans: {},
  };
  return [denyAll, ...bounded];
}

/** Tags are a map, or in the community Crossplane provider a list of pairs. */
function withTags(resource: Resource, identity: RunIdentity): Resource {
  if (!sandboxTypeOf(resource)?.tagged) return resource;
  const ours = tagsOf(identity);
  const { tags } = resource.fields;
  const pairs = isObject(tags)
    ? Object.entries(tags)
    : asList(tags).map((pair): [string, Json] =>
        isObject(pair) ? [String(pair.key), pair.value ?? ""] : [String(pair), pair],
      );
  const theirs: JsonObject = Object.fromEntries(pairs.filter(([key]) => !Object.hasOwn(ours, key.toLowerCase())));
  return withField(resource, "tags", { ...theirs, ...ours });
}

function bucketsOf(resource: Resource): Scaffold[] {
  const [object, ...settings] = wantedBy(resource);
  if (object?.kind !== "bucket") return [];
  const uniformAccess = settings.some(({ item }) => item[0] === "uniformAccess");
  return [
    { type: "bucket", project: resource.destination.googleProject, name: splitObject(object.on)[1], uniformAccess },
  ];
}
