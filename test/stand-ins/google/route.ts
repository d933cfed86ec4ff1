import type { Request, Route } from "../http.ts";
import { answering, pageOf, Refusal, type World } from "../world.ts";
import { addBucket, bucketNamed, listedBindings } from "./bucket.ts";

const BUCKET_CALLS = {
  GET: "get",
  PATCH: "update",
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

function createBucket(world, query, { name, labels, iamConfiguration }) {
  if (!/^[a-z0-9][a-z0-9_.-]{1,61}[a-z0-9]$/.test(name))
    throw new Refusal(400, "invalid", `Invalid bucket name: ${name}`);
  if (world.buckets.has(name)) throw new Refusal(409, "conflict", "The requested bucket name is not available.");
  const uniformAccess = iamConfiguration?.uniformBucketLevelAccess?.enabled;
  addBucket(world, name, { project: knownProject(world, query.get("project")), labels, uniformAccess });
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

function callOf(world, { method, url }, input) {
  const query = url.searchParams;
  const [, project] = /^\/v1\/projects\/([^/]+):getIamPolicy$/.exec(url.pathname) ?? [];
  if (project) {
    return [
      "resourcemanager.projects.getIamPolicy",
      () => ({ bindings: listedBindings(world, `project/${knownProject(world, project)}`) }),
    ];
  }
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

function refuse({ status = 500, code = "backendError", message = "Injected fault" }) {
  return { status, body: { error: { code: status, message, errors: [{ reason: code, message }] } } };
}

/** Calls are named by the permission that they need. */
export function googleRoute(world: World, request: Request): Route {
  const input = request.body ? JSON.parse(request.body) : {};
  const [name, work] = callOf(world, request, input);
  return { name, write: !/\.(get|list)/.test(name), input, refuse, run: answering(refuse, () => ({ body: work() })) };
}
