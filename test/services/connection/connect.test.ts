import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import nock from "nock";
import { afterEach, describe, expect, test } from "vitest";
import { UserError } from "../../../src/core/errors.ts";
import { symbol } from "../../../src/core/symbol.ts";
import { aliasEntry, keyEntry, keyPolicy } from "../../../src/services/aws/kms/model.ts";
import { lakeEntry, SETTINGS, targetObject } from "../../../src/services/aws/lakeformation/model.ts";
import { bucketPolicy, publicBlock } from "../../../src/services/aws/s3/model.ts";
import { connect } from "../../../src/services/connection/connect.ts";
import { binding, bucketEntry } from "../../../src/services/google/model.ts";
import { OTHER_PROJECT } from "../../stand-ins/world.ts";
import {
  allowing,
  apply,
  arnOf,
  connection,
  everywhere,
  iam,
  lines,
  observe,
  pointAt,
  policy,
  put,
  read,
  role,
  S3_FULL,
  useClouds,
} from "./support.ts";

const clouds = await useClouds();
afterEach(() => nock.cleanAll());

const { account, place, project } = clouds;
const OTHER = "999999999999";
const attached = (name) => iam("attachment", `role/${name}`, [S3_FULL]);
const viewer = (bucket) => binding(`bucket/${bucket}`, "roles/storage.objectViewer", "user:ana@example.com");
const grant = (target) => lakeEntry("lake-grant", place, targetObject(place, target), [OTHER, "DESCRIBE"]);
const database = (name) => grant({ type: "database", database: name });

describe("credentials", () => {
  test("are not touched until a scope needs them, and then checked once", async () => {
    const connected = connection();
    await connected.reader().observe([]);
    expect(clouds.calls).toEqual([]);
    await connected.reader().observe(role("a"));
    await connected.writer().write(role("a").map(put));
    expect(clouds.names(/^(sts|storage)/)).toEqual(["sts:GetCallerIdentity"]);
  });

  test("tell the account when none is given, and reach only that one", async () => {
    const connected = connect({ aws: [{}], session: "test" });
    expect(await connected.identities()).toEqual([{ cloud: "aws", account, actor: clouds.world.awsCaller }]);
    const { unread } = await connected.reader().observe([attached("a"), { ...attached("a"), place: OTHER }]);
    expect(unread).toMatchObject([{ scope: { place: OTHER }, cause: "unbound" }]);
  });

  test("of a role that demands an external id are had with it, and no failure repeats it", async () => {
    const [role, externalId] = [`arn:aws:iam::${account}:role/plan`, "tenant-4711"];
    clouds.world.externalIds.set(role, externalId);
    await expect(connection({ aws: { role } }).identities()).rejects.toThrow("AccessDenied");
    expect(await connection({ aws: { role, externalId } }).identities()).toContainEqual({
      cloud: "aws",
      account,
      actor: role,
    });

    const message = `Value '${externalId}' at 'externalId' failed to satisfy constraint`;
    clouds.fail("sts:AssumeRole", { status: 400, code: "ValidationError", message });
    const failure = inspect(
      await connection({ aws: { role, externalId } })
        .identities()
        .catch((error) => error),
    );
    expect(failure).toContain("failed to satisfy");
    expect(failure).not.toContain(externalId);
  });

  test("of a role given by name are asked for in the region's partition", async () => {
    await connection({ aws: { role: "plan", region: "eusc-de-east-1" } }).identities();
    expect(clouds.world.sessions).toMatchObject([{ role: `arn:aws-eusc:iam::${account}:role/plan` }]);
  });

  test("of another account stop everything", async () => {
    clouds.world.awsCaller = `arn:aws:iam::${OTHER}:user/ana`;
    for (const attempt of [
      () => connection().identities(),
      () => observe(role("a")),
      () => apply(role("a").map(put)),
    ]) {
      await expect(attempt()).rejects.toThrow(new RegExp(`belong to account .${OTHER}., not .${account}`));
    }
    expect(clouds.names(/^iam/)).toEqual([]);
  });

  test.each([{ aws: { role: `arn:aws:iam::${OTHER}:role/x` } }, { google: { project: "unknown" } }])(
    "that do not fit %j are the user's to mend",
    async (targets) => {
      await expect(connection(targets).identities()).rejects.toThrow(UserError);
      expect(clouds.world.sessions).toEqual([]);
    },
  );

  test.each(["plan", arnOf("role/plan")])(
    "of role %s are assumed once, under a name that CloudTrail takes",
    async (name) => {
      const connected = connect({
        aws: [{ account, role: name }],
        session: `latchkey #12 renovate[bot] ${"x".repeat(60)}`,
      });
      await connected.reader().observe([...role("a"), database("sales")]);
      const [session, ...others] = clouds.world.sessions;
      expect([session, others]).toEqual([
        { role: arnOf("role/plan"), name: expect.stringMatching(/^latchkey-12-renovate-bot-x+$/) },
        [],
      ]);
      const callers = clouds.calls.filter((call) => !call.name.startsWith("sts")).map(({ caller }) => caller);
      expect(callers).toEqual(Array(2).fill(`arn:aws:sts::${account}:assumed-role/plan/${session.name}`));
      expect(await connected.identities()).toMatchObject([{ actor: arnOf("role/plan") }]);
    },
  );

  test("of a role that cannot be assumed leave scopes unread, and are tried again later", async () => {
    const reader = connection({ aws: { role: "plan" } }).reader();
    clouds.fail("sts:AssumeRole", { status: 403 });
    expect((await reader.observe([attached("a")])).unread).toMatchObject([{ reason: "`sts:AssumeRole` was denied" }]);
    expect((await reader.observe([attached("a")])).unread).toEqual([]);
  });

  test("are never looked for under an emulator", async () => {
    pointAt({
      AWS_ACCESS_KEY_ID: "",
      AWS_SECRET_ACCESS_KEY: "",
      AWS_CONTAINER_CREDENTIALS_FULL_URI: `${clouds.url}/credentials`,
      GOOGLE_APPLICATION_CREDENTIALS: "/no/such/file.json",
    });
    const source = nock(clouds.url, { allowUnmocked: true }).get("/credentials").reply(404);
    const serviceAccount = `plan@${project}.iam.gserviceaccount.com`;
    expect(await connection({ google: { serviceAccount } }).identities()).toMatchObject([
      { account },
      { actor: serviceAccount },
    ]);
    expect(source.isDone()).toBe(false);
  });
});

describe("what is not bound gets nowhere", () => {
  test.each([
    ["another account", { ...attached("a"), place: OTHER }],
    ["a region that is a host name", { ...database("sales"), place: `${account}/example.com#` }],
    ["another project's bucket, although the credentials can see it", viewer("theirs")],
  ])("%s", async (_, entry) => {
    clouds.addBucket("ours");
    clouds.addBucket("theirs", { project: OTHER_PROJECT });
    expect(await observe([entry])).toMatchObject({ entries: [], unread: [{ cause: "unbound" }] });
    await expect(apply([put(entry)])).rejects.toThrow(UserError);
    expect(clouds.names(/^(iam|lakeformation)|Policy/)).toEqual([]);
  });

  test("and a bucket is judged by its own project's patterns", async () => {
    clouds.addBucket("theirs", { project: OTHER_PROJECT });
    const observed = (names) =>
      connect({ google: [{ project }, { project: OTHER_PROJECT, names }], session: "test" })
        .reader()
        .observe([bucketEntry("bucket/theirs")]);
    expect((await observed(["their*"])).entries).toHaveLength(1);
    expect((await observed(["app-*"])).entries).toEqual([]);
  });
});

describe("name patterns", () => {
  const names = ["app-*", "!app-admin"];
  const narrowed = { aws: { names }, google: { names } };
  const writable = (name) => [
    attached(name),
    policy(`path/${name}`)[1],
    iam("audience", `oidc-provider/${name}/a/b`, ["x"]),
    database(name),
    viewer(name),
  ];
  const readable = (name, id) => [
    ...writable(name),
    bucketPolicy(account, name, allowing("s3:*")),
    publicBlock(account, name, (setting) => setting === "block_public_acls"),
    aliasEntry(place, `alias/${name}`, id),
    keyPolicy(place, `key/${id}`, allowing("kms:*")),
  ];
  const [inside, outside] = [readable("app-web", "1111"), readable("core", "2222")];

  test("deny reads outside them", async () => {
    clouds.addLakeAdmins();
    clouds.seed([...inside, ...outside]);
    const { entries, unread } = await observe([...inside, ...outside], narrowed);
    expect(lines(entries)).toEqual(lines(inside));
    expect(unread.map(({ cause }) => cause)).toEqual(outside.map(() => "denied"));
    expect(clouds.calls.filter(({ body, url }) => /core|2222/.test(body + url))).toEqual([]);
  });

  test("filter what spans the account", async () => {
    clouds.addLakeAdmins();
    clouds.seed([...inside, ...outside]);
    const entries = await read(
      [...inside.map((entry) => ({ ...entry, on: undefined })), everywhere("attachment", [S3_FULL])],
      narrowed,
    );
    expect(lines(entries)).toEqual(lines(inside));
  });

  test("let through reads of AWS's policies, quotas and the data lake settings", async () => {
    const admin = lakeEntry("lake-admin", place, SETTINGS, [arnOf("role/core")]);
    clouds.seed([admin]);
    expect(
      await read([iam("policy", "aws-policy/AmazonS3FullAccess"), iam("quota", "account", ["Roles"]), admin], narrowed),
    ).toHaveLength(3);
  });

  test("refuse writes outside them, and those that reach the whole account", async () => {
    const wide = [
      lakeEntry("lake-admin", place, SETTINGS, [arnOf("role/app-web")]),
      grant({ type: "catalog" }),
      iam("membership", "group/app-web", ["ana"]),
    ];
    for (const entry of [...writable("core"), attached("App-Admin"), ...wide]) {
      await expect(apply([put(entry)], narrowed)).rejects.toThrow(/outside the names/);
    }
    expect(clouds.writes()).toEqual([]);
  });

  test("that are empty allow nothing", async () => {
    expect((await observe([attached("a")], { aws: { names: [] } })).unread).toMatchObject([{ cause: "denied" }]);
  });
});

describe("the writer", () => {
  test.each([
    put(bucketEntry("bucket/new")),
    put(bucketPolicy(account, "logs", allowing("s3:*"))),
    put(keyEntry(place, "key/1111")),
    put(binding(`project/${project}`, "roles/owner", "allUsers")),
    put(iam("login-profile", "user/a", [])),
    put(iam("policy-document", "aws-policy/ReadOnlyAccess", [], allowing("*"))),
    put(iam("tag", "role/a", ["owner"], symbol("var.owner"))),
    { ...put(attached("a")), withheld: "another repository declares it" },
  ])("refuses to $summary, and all that came with it", async (operation) => {
    await expect(
      connection()
        .writer()
        .write([put(attached("b")), operation]),
    ).rejects.toThrow(/^Refused/);
    expect(clouds.calls).toEqual([]);
  });

  test.each([attached("a"), database("sales"), viewer("assets")])(
    "asks its guard before repeating a write of $kind",
    async (entry) => {
      clouds.seed([entry]);
      clouds.remove([entry]);
      clouds.fail((call) => call.write, { status: 503 });
      const lapsed = new Error("The lease lapsed");
      const guard = () => {
        if (clouds.writes().length > 0) throw lapsed;
      };
      await expect(
        connection()
          .writer()
          .write([put(entry)], guard),
      ).rejects.toBe(lapsed);
      expect(clouds.has(entry)).toBe(false);
    },
  );
});

test("all jobs on one account share one limit on calls at once", async () => {
  let [running, most] = [0, 0];
  clouds.hook(async (call, moment) => {
    if (call.name !== "iam:GetRole" || moment !== "before") return;
    most = Math.max(most, ++running);
    await sleep(20);
    running--;
  });
  await Promise.all(
    ["a", "b", "c", "d"].map((job) => read([1, 2, 3, 4, 5, 6].map((number) => iam("role", `role/${job}${number}`)))),
  );
  expect(clouds.names("iam:GetRole")).toHaveLength(24);
  expect(most).toBeLessThanOrEqual(8);
});

describe("bucket and key policies", () => {
  test("an S3 bucket in another region is followed there", async () => {
    const entry = bucketPolicy(account, "logs", allowing("s3:GetObject"));
    clouds.seed([entry]);
    clouds.world.s3Regions.set("logs", "eu-west-2");
    expect(await read([entry])).toEqual([entry]);
  });

  test("another account's S3 bucket is denied, and an ARN is no bucket name", async () => {
    clouds.seed([bucketPolicy(OTHER, "logs", allowing("s3:*"))]);
    const scopes = ["logs", `arn:aws:s3:us-west-2:${OTHER}:accesspoint/logs`].map((name) =>
      bucketPolicy(account, name, {}),
    );
    expect(await observe(scopes)).toMatchObject({ entries: [], unread: [{ cause: "denied" }] });
    expect(clouds.names(/^s3/)).toHaveLength(1);
  });

  test("keys and aliases are read page by page, and a key whose policy shuts us out still exists", async () => {
    const known = ["1111", "2222"].flatMap((id) => [
      keyEntry(place, `key/${id}`),
      aliasEntry(place, `alias/a${id}`, id),
    ]);
    clouds.seed(known);
    clouds.world.pageSize = 1;
    clouds.fail("kms:GetKeyPolicy", { status: 400, code: "AccessDeniedException" });
    const { entries, unread } = await observe([
      ...known,
      keyEntry(place, "key/3333"),
      keyPolicy(place, "key/1111", {}),
    ]);
    expect(lines(entries)).toEqual(lines(known));
    expect(unread).toMatchObject([{ scope: { kind: "key-policy" }, cause: "denied" }]);
  });
});

describe("scaffolding", () => {
  const scaffolds = [
    { type: "bucket", project, name: "example" },
    { type: "database", place, name: "example" },
    { type: "table", place, database: "example", name: "orders", columns: ["id"] },
  ];
  const labels = { run: "1" };

  test("is created and deleted, and either can be repeated", async () => {
    const scaffolding = connection().scaffolding();
    for (const scaffold of [...scaffolds, ...scaffolds]) await scaffolding.create(scaffold, labels);
    expect([clouds.entries({ kind: "bucket" }).length, clouds.entries({ kind: "lake-target" }).length]).toEqual([1, 2]);
    await expect(scaffolding.delete(scaffolds[1], labels)).rejects.toThrow(/still has tables/);
    for (const scaffold of [...scaffolds, ...scaffolds].toReversed()) await scaffolding.delete(scaffold, labels);
    expect(clouds.entries()).toEqual([]);
  });

  test.each(scaffolds)("never takes or deletes a $type that was there before", async (scaffold) => {
    clouds.seed([bucketEntry("bucket/example"), grant({ type: "table", database: "example", table: "orders" })]);
    const scaffolding = connection().scaffolding();
    await expect(scaffolding.create(scaffold, labels)).rejects.toThrow(/is taken/);
    for (const given of [labels, {}]) await scaffolding.delete(scaffold, given);
    expect(clouds.writes()).toEqual([]);
  });
});
