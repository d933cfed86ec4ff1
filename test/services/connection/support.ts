import { afterAll, beforeEach, expect, vi } from "vitest";
import { canonicalValue, keyOf } from "../../../src/core/entry.ts";
import { iamEntry } from "../../../src/services/aws/iam/model.ts";
import { connect } from "../../../src/services/connection/connect.ts";
import { phrase } from "../../../src/services/entries.ts";
import { DEFAULT_DOCUMENT, DEFAULT_TRUST, startClouds } from "../../stand-ins/clouds.ts";
import { ACCOUNT, PROJECT } from "../../stand-ins/world.ts";

export const S3_FULL = "arn:aws:iam::aws:policy/AmazonS3FullAccess";
export const S3_READ = "arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess";

export function pointAt(env) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
}

/** Stand-ins that are emptied before each test of the file. */
export async function useClouds() {
  const clouds = await startClouds();
  beforeEach(() => {
    clouds.reset();
    vi.unstubAllEnvs();
    pointAt(clouds.env);
  });
  afterAll(clouds.stop);
  return clouds;
}

export function connection({ aws = {}, google = {} } = {}) {
  return connect({
    aws: [{ account: ACCOUNT, ...aws }],
    google: [{ project: PROJECT, ...google }],
    session: "test",
    retryDelayMs: 0.05,
  });
}

export const observe = (scopes, targets = undefined) => connection(targets).reader().observe(scopes);

/** The entries in the scopes, which must all have been read. */
export async function read(scopes, targets = undefined) {
  const { entries, unread } = await observe(scopes, targets);
  expect(unread).toEqual([]);
  return entries;
}

export async function apply(operations, targets = undefined) {
  const writer = connection(targets).writer();
  for (const batch of writer.batch(operations)) await writer.write(batch);
}

const operation = (action) => (entry) => ({
  id: keyOf(entry),
  action,
  entry,
  summary: `${action} ${phrase(entry)}`,
  project: ".",
  mode: "manage",
});
export const put = operation("put");
export const remove = operation("remove");
export const adopt = operation("adopt");

/** For comparing entries whatever their order and the spelling of their documents. */
export const lines = (entries) =>
  entries.map((entry) => `${keyOf(entry).replaceAll("\u001F", " ")} = ${canonicalValue(entry)}`).sort();

export const iam = (kind, on, item = [], value = undefined) => iamEntry(kind, ACCOUNT, on, item, value);
export const everywhere = (kind, item = []) => ({ kind, place: ACCOUNT, item });
export const arnOf = (on) => `arn:aws:iam::${ACCOUNT}:${on}`;
export const allowing = (Action, Resource = "*") => ({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action, Resource }],
});
export const trusting = (AWS) => ({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Principal: { AWS }, Action: "sts:AssumeRole" }],
});

export const role = (name, trust = DEFAULT_TRUST) => [
  iam("role", `role/${name}`, [], { path: "/" }),
  iam("trust", `role/${name}`, [], trust),
];

export const policy = (name, document = DEFAULT_DOCUMENT, description = "") => [
  iam("policy", `policy/${name}`, [], { description }),
  iam("policy-document", `policy/${name}`, [], document),
];

export const PROVIDER = "oidc-provider/token.example.com/tenant";

/** An entry of every IAM kind that can be written, on every type of object, objects first. */
export const EVERY_IAM_KIND = [
  ...policy("team/reader", allowing("s3:GetObject", "arn:aws:s3:::100%25 a+b/${aws:username}/*"), "Reads <all> & more"),
  ...policy("limit"),
  iam("role", "role/Reports", [], { path: "/apps/" }),
  iam("user", "user/ana", [], { path: "/" }),
  iam("group", "group/staff", [], { path: "/people/" }),
  iam("oidc-provider", PROVIDER),
  iam("trust", "role/Reports", [], trusting("999999999999")),
  iam("role-setting", "role/Reports", ["description"], "Builds reports"),
  iam("role-setting", "role/Reports", ["maxSessionDuration"], 7200),
  iam("audience", PROVIDER, ["sts.amazonaws.com"]),
  iam("thumbprint", PROVIDER, ["a".repeat(40)]),
  iam("membership", "group/staff", ["ana"]),
  ...["role/Reports", "user/ana"].map((on) => iam("boundary", on, [], arnOf("policy/limit"))),
  ...["role/Reports", "user/ana", "policy/team/reader", PROVIDER].map((on) => iam("tag", on, ["team"], "data")),
  ...["role/Reports", "user/ana", "group/staff"].flatMap((on) => [
    iam("attachment", on, [arnOf("policy/team/reader")]),
    iam("inline-policy", on, ["queue"], allowing("sqs:SendMessage")),
  ]),
];

export const IAM_KINDS = [...new Set(EVERY_IAM_KIND.map(({ kind }) => kind))];
