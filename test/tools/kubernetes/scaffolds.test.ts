import { expect, it } from "vitest";
import { plan } from "../../support/plan.ts";

const policy = (statements) => `apiVersion: iam.aws.upbound.io/v1beta1
kind: RolePolicy
metadata: { name: team-name-dev }
spec:
  forProvider:
    role: team-name
    policy: '{ "Version": "2012-10-17", "Statement": [${statements}] }'
`;
const allow = (action) => `{ "Effect": "Allow", "Action": "${action}", "Resource": "*" }`;
const COPY = 'cp -r "$top"/teams/starter/* "$top/teams/$TEAM_NAME"\n';
const RENAME = `sed -i "s/team-name/\${TEAM_NAME}/g" "$top/teams/$TEAM_NAME/iam.yaml"\n`;
const SCRIPT = { "new-team.sh": COPY + RENAME };
const side = (statements, files) => ({
  "teams/starter/kustomization.yaml": "resources: [iam.yaml]",
  "teams/starter/iam.yaml": policy(statements),
  ...files,
});
const emptied = (before, after = before, options = {}) =>
  plan(side(allow("sqs:SendMessage"), before), side("", after), options);
const severities = ({ findings }) => findings.map(({ rule, severity }) => `${severity} ${rule}`);

it("a blank in a manifest that a script copies and renames is a note, and the plan says why", async () => {
  const result = await emptied(SCRIPT);
  expect(severities(result)).toEqual(["note malformed-policy"]);
  expect(result.assumptions.join()).toContain("`new-team.sh` copies and renames it");
  expect(severities(await plan({}, side("", SCRIPT)))).toEqual(["note malformed-policy"]);
});

it("what a scaffold exposes is raised as anywhere else, since each copy has it", async () => {
  const widened = async (files) =>
    severities(await plan(side(allow("sqs:SendMessage"), files), side(allow("*"), files)));
  expect(await widened(SCRIPT)).toContain("warning administrator");
  expect(await widened(SCRIPT)).toEqual(await widened({}));
});

const deployer = (source) => `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: teams, namespace: flux-system }
spec: { path: ./teams/starter, prune: true, sourceRef: { kind: ${source}, name: flux-system } }
`;

it.each([
  ["no script", {}],
  ["a copy that is not renamed", { "new-team.sh": COPY }],
  ["a copy in a comment", { "new-team.sh": `# ${COPY}${RENAME}` }],
  ["a clone of a folder that is in use", { "new-team.sh": `${COPY}sed -i "s/dev/$stage/" "$1/iam.yaml"` }],
  ["a stand-in that its name lacks", { "new-team.sh": `${COPY}sed -i "s/image-tag/$image_tag/" "$1/iam.yaml"` }],
  ["a copy of another folder into its own", { "new-team.sh": `cp -r blank/* teams/starter\n${RENAME}` }],
  ["a script that applies the copy", { "new-team.sh": `${COPY}${RENAME}kubectl apply -k "$1"` }],
  ["a script that applies it through a variable", { "new-team.sh": `${COPY}${RENAME}"$KUBECTL" apply -k "$1"` }],
  ["a copy into a build folder", { "new-team.sh": `cp -r teams/starter/* build\n${RENAME}` }],
  ["a script that another runs", { ...SCRIPT, Makefile: "render:\n\t./new-team.sh" }],
  ["a script in the folder that applies it", { ...SCRIPT, "teams/starter/deploy.sh": "kubectl apply -k ." }],
  ["a script that pushes the copy", { "new-team.sh": `${COPY}${RENAME}git push` }],
  [
    "a pipeline that applies the copy",
    { ...SCRIPT, ".github/workflows/a.yml": "run: ./new-team.sh a; kubectl apply -k a" },
  ],
  ["another script that applies the folder", { ...SCRIPT, Makefile: "all:\n\tkubectl apply -k teams/starter" }],
  ["a kustomization that includes the folder", { ...SCRIPT, "teams/kustomization.yaml": "resources: [starter]" }],
  ["a deployer", { ...SCRIPT, "flux/teams.yaml": deployer("GitRepository") }],
  ["a deployer that is not followed", { ...SCRIPT, "flux/teams.yaml": deployer("OCIRepository") }],
])("the error stays with %s", async (_, files) => {
  expect(severities(await emptied(files))).toEqual(["error malformed-policy"]);
});

it("the error stays in a folder that is not called a template, since one that is in use can be cloned too", async () => {
  const inUse = (statements) => JSON.parse(JSON.stringify(side(statements, SCRIPT)).replaceAll("starter", "payments"));
  expect(severities(await plan(inUse(allow("sqs:SendMessage")), inUse("")))).toEqual(["error malformed-policy"]);
});

it("the error stays if the same change brings the script, or if Latchkey applies the folder", async () => {
  expect(severities(await emptied({}, SCRIPT))).toEqual(["error malformed-policy"]);
  expect(severities(await emptied(SCRIPT, SCRIPT, { mode: "manage" }))).toEqual(["error malformed-policy"]);
});
