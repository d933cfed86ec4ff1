import { GOOGLE } from "../../../src/core/places.ts";
import { bindingsOf } from "../../../src/services/google/model.ts";
import type { Request, Route } from "../http.ts";
import { answering, pageOf, Refusal, replaceAll, type World } from "../world.ts";
import { bigQueryCall } from "./bigquery.ts";
import { addBucket, bucketNamed, listedBindings } from "./bucket.ts";
import { iamCall } from "./iam.ts";
import { workloadCall } from "./workloads.ts";

const BUCKET_CALLS = {
  GET: "get",
  PATCH: "update",
  PUT: "update",
  DELETE: "delete",
  "GET/iam": "getIamPolicy",
  "PUT/iam": "setIamPolicy",
};

function knownProject(world, project) {
  if (!world.projectNumbers.has(project)) throw new Refusal(400, "invalid", `Unknown project id: ${project}`);
  return project;
}

function listBuckets(world, query) {
  const project = knownProject(world, query.get("project"));
  const names = [...world.buckets].filter(([, bucket]) => bucket.project === project).map(([name]) => name);
  const { items, next } = pageOf(world, names, query.get("pageToken"), query.get("maxResults") ?? 1000);
  return {
    items: items.length > 0 ? items.map((name) => bucketNamed(world, name).describe(false)) : undefined,
    nextPageToken: next,
  };
}

function createBucket(world, query, { name, labels, location, iamConfiguration }) {
  if (!/^[a-z0-9][a-z0-9_.-]{1,61}[a-z0-9]$/.test(name))
    throw new Refusal(400, "invalid", `Invalid bucket name: ${name}`);
  if (world.buckets.has(name)) throw new Refusal(409, "conflict", "The requested bucket name is not available.");
  const uniformAccess = iamConfiguration?.uniformBucketLevelAccess?.enabled;
  addBucket(world, name, {
    project: knownProject(world, query.get("project")),
    labels,
    location,
    uniformAccess,
    publicAccessPrevention: iamConfiguration?.publicAccessPrevention === "enforced",
  });
  return bucketNamed(world, name).describe(false);
}

/** Whoever names a project to bill needs the right to, whether or not the bucket asks for one. */
function checkBilling(world, bucket, userProject) {
  if (!userProject) {
    if (!world.buckets.get(bucket)?.requesterPays) return;
    throw new Refusal(400, "required", "Bucket is a requester pays bucket but no user project provided.");
  }
  knownProject(world, userProject);
  if (world.googleRoles.some((role) => ["roles/owner", "roles/editor"].includes(role))) return;
  const message = `${world.googleCaller} does not have serviceusage.services.use access to the Google Cloud project.`;
  throw new Refusal(403, "forbidden", message);
}

function projectCall(world, project, call, { policy }) {
  const on = `project/${project}`;
  const work = () => {
    knownProject(world, project);
    if (call === "setIamPolicy") {
      const held = world.state.within({ kind: "google-binding", place: GOOGLE, on, item: [] });
      replaceAll(
        world,
        held,
        bindingsOf(on, policy, (member) => member),
      );
    }
    return { bindings: listedBindings(world, on) };
  };
  return [`resourcemanager.projects.${call}`, work];
}

/** The calls on a bucket's objects, its caches and the single entries of its ACLs. */
function partCall(world, { method, url }, [bucket, part, name], input) {
  const found = () => bucketNamed(world, bucket);
  if (part === "anywhereCaches") return ["storage.anywhereCaches.list", () => ({})];
  if (part === "o" && name && method === "GET") {
    const work = () => {
      checkBilling(world, bucket, url.searchParams.get("userProject"));
      return found().getObject(name, url.searchParams);
    };
    return ["storage.objects.get", work];
  }
  if (part === "o") {
    return name
      ? ["storage.objects.delete", () => found().deleteObject(name)]
      : ["storage.objects.list", () => found().listObjects()];
  }
  const call = { GET: name ? "get" : "list", DELETE: "delete" }[method] ?? "put";
  return [`storage.${part}.${call}`, () => found().acls[part][call](name, input)];
}

function callOf(world, { method, url }, input) {
  const query = url.searchParams;
  const [, project, policyCall] = /^\/v1\/projects\/([^/]+):([gs]etIamPolicy)$/.exec(url.pathname) ?? [];
  if (project) return projectCall(world, project, policyCall, input);
  const elsewhere = workloadCall(world, url) ?? iamCall(world, url) ?? bigQueryCall(world, url);
  if (elsewhere) return elsewhere;
  const part = /^\/storage\/v1\/b\/([^/]+)\/(acl|defaultObjectAcl|o|anywhereCaches)\/?(.*)$/.exec(url.pathname);
  if (part) return partCall(world, { method, url }, part.slice(1).map(decodeURIComponent), input);
  if (url.pathname === "/storage/v1/b") {
    return method === "GET"
      ? ["storage.buckets.list", () => listBuckets(world, query)]
      : ["storage.buckets.create", () => createBucket(world, query, input)];
  }
  const [, bucket, rest = ""] = /^\/storage\/v1\/b\/([^/]+)(\/iam)?$/.exec(url.pathname) ?? [];
  const call = bucket && BUCKET_CALLS[method + rest];
  if (!call) throw new Error(`No such route: ${method} ${url.pathname}`);
  const work = () => {
    checkBilling(world, bucket, query.get("userProject"));
    return bucketNamed(world, bucket)[call](query, input);
  };
  return [`storage.buckets.${call}`, work];
}

/** `fields` asks for only some of an answer's members. */
function partial(answer, { searchParams }) {
  const wanted = searchParams.get("fields")?.split(",");
  return wanted ? Object.fromEntries(wanted.map((field) => [field, answer[field]])) : answer;
}

function refuse({ status = 500, code = "backendError", message = "Injected fault" }) {
  return { status, body: { error: { code: status, message, errors: [{ reason: code, message }] } } };
}

/** Calls are named by the permission that they need. */
export function googleRoute(world: World, request: Request): Route {
  const input = request.body ? JSON.parse(request.body) : {};
  const [name, work] = callOf(world, request, input);
  return {
    name,
    write: !/\.(get|list)/.test(name),
    input,
    refuse,
    run: answering(refuse, () => ({
      status: request.method === "DELETE" ? 204 : 200,
      body: partial(work(), request.url),
    })),
  };
}
