/** Draws changes to Lake Formation grants and settings. Each base applies cleanly and keeps the applier an administrator. */
import { ACCOUNT } from "../../stand-ins/world.ts";

const arn = (name) => `arn:aws:iam::${ACCOUNT}:role/${name}`;
const TABLE = ["SELECT", "INSERT", "DESCRIBE", "ALTER"];
/** Each target's block, the target as entries spell it, and the permissions that it takes. */
const TARGETS = [
  ['database {\n    name = "sales"\n  }', /"type":"database"/, ["DESCRIBE", "CREATE_TABLE", "ALTER"]],
  ['table {\n    database_name = "sales"\n    name = "orders"\n  }', /"orders"/, TABLE],
  ['table {\n    database_name = "sales"\n    name = "refunds"\n  }', /"refunds"/, TABLE],
  ['table {\n    database_name = "sales"\n    wildcard = true\n  }', /"\*"/, TABLE],
  [
    'table_with_columns {\n    database_name = "sales"\n    name = "people"\n    column_names = ["id", "city"]\n  }',
    /"people"/,
    ["SELECT"],
  ],
].map(([block, pattern, takes]) => ({ block, pattern, takes }));

function drawGrant({ pick, some }, principal, target) {
  const permissions = some(target.takes, 1, 3);
  return { principal, target, permissions, grantable: pick([undefined, undefined, permissions.slice(0, 1)]) };
}

const THEMES = [
  function grants(random) {
    const { pick, some } = random;
    const [first, second, third] = some(TARGETS, 3, 3);
    const [a, b] = [drawGrant(random, "analyst", first), drawGrant(random, pick(["analyst", "etl"]), second)];
    const upper = (name) => ({ ...third, block: third.block.replace(name, (text) => text.toUpperCase()) });
    const edit = pick([
      { a: undefined },
      { a: drawGrant(random, "analyst", first) },
      { a: { ...a, grantable: a.grantable ? undefined : a.permissions } },
      { a: { ...a, principal: "audit" } },
      { a: drawGrant(random, "analyst", third) },
      { a: { ...a, permissions: a.permissions.toReversed() } },
      { c: drawGrant(random, "etl", first) },
      { c: drawGrant(random, "analyst", first) },
      { c: drawGrant(random, "etl", upper(/sales/)) },
      { c: drawGrant(random, "etl", upper(/orders|refunds|people/)) },
      { c: { principal: "audit", target: TARGETS[0], permissions: ["SELECT"] } },
    ]);
    return [{ grants: { a, b } }, { grants: { a, b, ...edit } }];
  },

  function settings({ pick, some }) {
    const draw = () => ({
      admins: ["deployer", ...some(["etl", "analyst"], 0, 2)],
      read_only_admins: pick([undefined, ["audit"]]),
      tableDefaults: pick([undefined, ["ALL"]]),
    });
    const base = draw();
    return pick([
      [undefined, base],
      [base, undefined],
      [base, draw()],
      [base, draw()],
      [base, { ...base, admins: ["etl"] }],
      [base, { ...base, read_only_admins: [] }],
    ]).map((each) => ({ settings: each }));
  },
];

function terraformOf({ grants = {}, settings }, version) {
  const line = (field, value) => (value ? `  ${field} = ${JSON.stringify(value)}\n` : "");
  const blocks = Object.entries(grants)
    .filter(([, grant]) => grant)
    .map(
      ([name, { principal, target, permissions, grantable }]) =>
        `resource "aws_lakeformation_permissions" "${name}" {\n${line("principal", arn(principal))}${line("permissions", permissions)}${line("permissions_with_grant_option", grantable)}  ${target.block}\n}\n`,
    );
  if (settings) {
    const defaults = settings.tableDefaults
      ? `  create_table_default_permissions {\n${line("principal", "IAM_ALLOWED_PRINCIPALS")}${line("permissions", settings.tableDefaults)}  }\n`
      : "";
    const lists = ["admins", "read_only_admins"].map((field) => line(field, settings[field]?.map(arn)));
    blocks.push(`resource "aws_lakeformation_data_lake_settings" "this" {\n${lists.join("")}${defaults}}\n`);
  }
  return `terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "${version}" }
  }
}
${blocks.join("")}`;
}

function declares({ grants = {}, settings = {} }, { kind, on, item }) {
  const lists = { "lake-admin": settings.admins, "lake-read-only-admin": settings.read_only_admins };
  if (kind === "lake-default") return item[0] === "table" && settings.tableDefaults?.includes(item[2]);
  if (Object.hasOwn(lists, kind)) return lists[kind]?.map(arn).includes(item[0]);
  return Object.values(grants).some(
    (grant) =>
      grant?.target.pattern.test(on) &&
      arn(grant.principal) === item[0] &&
      (kind === "lake-grant" ? grant.permissions : grant.grantable)?.includes(item[1]),
  );
}

export function drawLakeChange(random, version) {
  const sides = random.pick([THEMES[0], ...THEMES])(random);
  const [base, head] = sides.map((side) => terraformOf(side, version));
  if (base === head) return drawLakeChange(random, version);
  return { base, head, isDropped: (entry) => declares(sides[0], entry) && !declares(sides[1], entry) };
}
