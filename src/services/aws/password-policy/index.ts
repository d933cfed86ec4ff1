/** An account's password policy for IAM users. Each setting that is on, or is not zero, is an entry with its field as the item. */
import type { PasswordPolicy } from "@aws-sdk/client-iam";
import type { Claim } from "../../../core/claim.ts";
import { lastWrites } from "../../../core/declared.ts";
import { type Entry, keyOf, type Slot } from "../../../core/entry.ts";
import { CASE_SENSITIVE, defineKinds } from "../../../core/kind.ts";
import { defineRule, type RuleContext, type RuleResult, type Write } from "../../../core/rule.ts";
import { combined } from "../../../core/rule-results.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { exclusive } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import { RESOURCE_POLICY_DRIFT } from "../../drift.ts";
import { unless } from "../../failure.ts";
import { NO_EDGES } from "../../graph.ts";
import { NO_WRITER } from "../../live.ts";
import { REVIEW_ONLY } from "../../operations.ts";
import type { Service } from "../../service.ts";
import { iamApi } from "../iam/client.ts";
import { awsReader } from "../live.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "password-setting": true;
  }
}

interface Setting {
  readonly api: keyof PasswordPolicy;
  /** What the provider sends for an omitted field. With none, the cloud keeps its value. */
  readonly omitted?: string;
  /** Higher for a stricter value. It is undefined for a setting that is off, and for an account with no policy. */
  strength?(value: string | undefined): number;
}

const flag = (value: string | undefined) => Number(value !== undefined);

const SETTINGS: Readonly<Record<string, Setting>> = {
  minimum_password_length: { api: "MinimumPasswordLength", omitted: "6", strength: (length = "8") => Number(length) },
  require_lowercase_characters: { api: "RequireLowercaseCharacters", strength: flag },
  require_uppercase_characters: { api: "RequireUppercaseCharacters", strength: flag },
  require_numbers: { api: "RequireNumbers", strength: flag },
  require_symbols: { api: "RequireSymbols", strength: flag },
  password_reuse_prevention: { api: "PasswordReusePrevention", strength: (count = "0") => Number(count) },
  // Guidance differs on whether expiry makes passwords safer.
  max_password_age: { api: "MaxPasswordAge" },
  hard_expiry: { api: "HardExpiry" },
  allow_users_to_change_password: { api: "AllowUsersToChangePassword", omitted: "true" },
};

const slotOf = (place: string, field: string): Slot => ({
  kind: "password-setting",
  place,
  on: "password-policy/account",
  item: [field],
});

function settingEntries(place: string, field: string, value = "false"): Entry[] {
  return value === "false" || value === "0" ? [] : [{ ...slotOf(place, field), value: value === "true" || value }];
}

const policy: TerraformType = {
  basis: "observed",
  edits: {},
  claims: (fields) =>
    Object.entries(SETTINGS).flatMap(([field, { omitted }]): Claim[] => {
      const [place, value] = [fields.destination.account, fields.text(field) ?? omitted];
      if (value === undefined) return [];
      const claim = exclusive(field, slotOf(place, field), settingEntries(place, field, value));
      return [omitted ? claim : { ...claim, staysWhenOmitted: true }];
    }),
};

const reader = awsReader(iamApi(["getAccountPasswordPolicy"]), async (calls, { place }) => {
  const found = (await unless(["NoSuchEntity"], calls.getAccountPasswordPolicy({})))?.PasswordPolicy ?? {};
  const entries = Object.entries(SETTINGS).flatMap(([field, { api }]) =>
    settingEntries(place, field, found[api]?.toString()),
  );
  return async () => entries;
});

function checkSetting({ before, after }: RuleContext, { slot, cause }: Write): RuleResult<"weaker-passwords"> {
  const [field = ""] = slot.item;
  const { strength } = SETTINGS[field] ?? {};
  const [was, is] = [before, after].map((state) => state.get(slot)?.value?.toString());
  if (!strength || was === is) return {};
  const about = { subject: `${keyOf(slot)} ${is}`, cause };
  if (hasSymbol([was ?? "", is ?? ""]))
    return {
      undecided: [
        {
          ...about,
          reason: `Whether ${code(field)} of the password policy is weakened depends on an unknown value. Check it by hand.`,
        },
      ],
    };
  if (strength(is) >= strength(was)) return {};
  const title = `The password policy of IAM users ${is === undefined ? `no longer sets ${code(field)}` : `lowers ${code(field)} to ${code(is)}`}`;
  const detail = "It applies to each password that is set from now on. Unless that is meant, keep the stricter value.";
  return { violations: [{ ...about, rule: "weaker-passwords", title, detail }] };
}

const weakerPasswordsRule = defineRule({
  ids: ["weaker-passwords"],
  needs: () => [],
  check(context: RuleContext) {
    const writes = lastWrites(context.writes.filter(({ slot }) => slot.kind === "password-setting"));
    return combined(writes.map((write) => checkSetting(context, write)));
  },
});

export const passwordPolicy: Service = {
  id: "password-policy",
  kinds: defineKinds("password-policy", {
    "password-setting": {
      nature: "detail",
      listed: true,
      reportedWhenLeft: [],
      document: false,
      readOnly: true,
      ignoresCase: CASE_SENSITIVE,
    },
  }),
  types: {
    terraform: { aws_iam_account_password_policy: policy },
    upjet: upjetGroup("iam", "aws", { AccountPasswordPolicy: { terraform: policy } }),
  },
  model: {
    describe: ({ item: [field = ""] }) => ({ object: "the account's password policy", what: code(field) }),
    requires: () => [],
    affected: () => ({ names: [] }),
  },
  permissions: { grantOf: () => undefined },
  live: { names: { namesOf: () => [], isAlwaysRead: () => true }, reader: async () => reader, writer: NO_WRITER },
  graph: NO_EDGES,
  operations: REVIEW_ONLY,
  checks: { limits: [] },
  rules: [weakerPasswordsRule],
  drift: RESOURCE_POLICY_DRIFT,
  export: "not exported",
  sandbox: "not run",
};
