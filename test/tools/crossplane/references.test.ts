import { describe, expect, it } from "vitest";
import { attachment, CONTRIB, object, read, role, UPJET } from "./support.ts";

const roles = [
  role("one", {}, { labels: { team: "a" }, annotations: { "crossplane.io/external-name": "One" } }),
  role("two", {}, { labels: { team: "b" } }),
];
const ALWAYS = { policy: { resolve: "Always" } };
const ref = (more = {}) => ({ roleRef: { name: "one", ...more } });
const selector = (more = {}) => ({ roleSelector: { matchLabels: { team: "b" }, ...more } });

describe("Refs and Selectors", () => {
  it.each([
    ["a Ref gives the external name, once", ref(), "One", "reference"],
    ["a Selector goes by labels", selector(), "two", "reference"],
    ["a literal beats a Ref", { role: "x", ...ref() }, "x", undefined],
    ["a Ref beats a Selector", { ...ref(), ...selector() }, "One", "reference"],
    ["Always lets a Ref beat a literal", { role: "x", ...ref(ALWAYS) }, "One", undefined],
    ["Always lets a Selector beat a Ref", { ...ref(), ...selector(ALWAYS) }, "two", undefined],
    [
      "beside a Selector, a Ref's policy is not consulted",
      { role: "x", ...ref(ALWAYS), ...selector() },
      "x",
      undefined,
    ],
  ])("%s", async (_, forProvider, name, setOnce) => {
    const { find, unreadInputs } = await read({ "a.yaml": [...roles, attachment(forProvider)] });
    expect(find("/a").fields).toEqual({ role: name, externalName: "a" });
    expect([find("/a").setOnce?.role, unreadInputs]).toEqual([setOnce, []]);
  });

  it("builds a policy's ARN from the name that each provider uses, and records the use", async () => {
    const policyArnRef = { name: "p" };
    const { fields, find } = await read(
      {
        "a.yaml": [object(UPJET, "Policy", "p", { path: "/x/" }), attachment({ policyArnRef })],
        "b.yaml": [
          object(CONTRIB, "Policy", "p", { name: "Real" }),
          object(CONTRIB, "RolePolicyAttachment", "b", { policyArnRef }),
        ],
      },
      { account: "111111111111" },
    );
    expect(fields("/a").policyArn).toBe("arn:aws:iam::111111111111:policy/x/p");
    expect(fields("/b").policyArn).toBe("arn:aws:iam::111111111111:policy/Real");
    expect(find("/a").uses).toEqual([{ field: "policyArn", address: "iam.aws.upbound.io/Policy/p", attribute: "arn" }]);
    expect(find("/a").fieldSpans.policyArn).toEqual({ file: "a.yaml", line: 15, endLine: 16 });
  });

  it("fills lists, and fields nested in targets and structured policies", async () => {
    const statements = [{ principal: { awsPrincipals: [{ iamRoleArnRef: { name: "r" } }] } }];
    const { fields } = await read({
      "a.yaml": [
        ...["u", "v"].map((name) => object(UPJET, "User", name, {}, { labels: { in: "yes" } })),
        object(UPJET, "GroupMembership", "m", { userSelector: { matchLabels: { in: "yes" } } }),
        object("glue.aws.upbound.io/v1beta1", "CatalogDatabase", "sales"),
        object("lakeformation.aws.upbound.io/v1beta1", "Permissions", "g", {
          database: [{ nameRef: { name: "sales" } }],
        }),
        object(CONTRIB, "Role", "r"),
        object("s3.aws.crossplane.io/v1alpha3", "BucketPolicy", "s", { policy: { statements } }),
      ],
    });
    expect(fields("/m").users).toEqual(["u", "v"]);
    expect(fields("/g").database).toEqual([{ name: "sales" }]);
    expect(fields("/s").policy.statements[0].principal.awsPrincipals).toEqual([
      { iamRoleArn: "arn:aws:iam::${account}:role/r" },
    ]);
  });

  it("keeps a namespaced Ref in its namespace unless it names another", async () => {
    const namespaced = (kind, name, namespace, forProvider, annotations = {}) =>
      object("iam.aws.m.upbound.io/v1beta1", kind, name, forProvider, { namespace, annotations });
    const { fields, find } = await read({
      "a.yaml": [
        ...["x", "y"].map((namespace) =>
          namespaced("Role", "r", namespace, {}, { "crossplane.io/external-name": namespace }),
        ),
        namespaced("RolePolicyAttachment", "near", "y", { roleRef: { name: "r" } }),
        namespaced("RolePolicyAttachment", "far", "y", { roleRef: { name: "r", namespace: "x" } }),
      ],
    });
    expect([fields("/near").role, fields("/far").role]).toEqual(["y", "x"]);
    expect(find("/far")).toMatchObject({
      address: "iam.aws.m.upbound.io/RolePolicyAttachment/y/far",
      type: "iam.aws.upbound.io/RolePolicyAttachment",
    });
  });

  it("looks in the object's own project, then in those that can share its cluster", async () => {
    const named = (name) => role("r", {}, { annotations: { "crossplane.io/external-name": name } });
    const user = attachment({ roleRef: { name: "r" }, policyArnRef: { name: "p" } });
    const { resources, unreadInputs } = await read({
      "dev/a.yaml": [named("dev"), user],
      "prod/a.yaml": [named("prod"), user],
      "shared.yaml": object(UPJET, "Policy", "p"),
    });
    expect([resources.flatMap(({ fields }) => fields.role ?? []), unreadInputs]).toEqual([["dev", "prod"], []]);
  });

  it.each([
    [{ roleRef: { name: "gone" } }, "names the Role `gone`, which is not in this repository"],
    [{ roleSelector: { matchLabels: { team: "c" } } }, "matches no Role in this repository"],
    [{ roleSelector: { matchControllerRef: true } }, "matches no Role"],
    [{ roleSelector: {} }, "matches several: `Role/one` in `a.yaml` and `Role/two` in `a.yaml`"],
  ])("says why %j gives no value", async (forProvider, reason) => {
    const { fields, unreadInputs } = await read({ "a.yaml": [...roles, attachment(forProvider)] });
    expect(fields("/a").role).toMatch(/^\$\{Role .*\}$/);
    expect(unreadInputs).toMatchObject([{ cause: "unknown", reason: expect.stringContaining(reason) }]);
  });
});
