import { styleText } from "node:util";
import { attachment as attached, iamEntry } from "../../src/services/aws/iam/model.ts";
import { attachment, config, FULL, managed, QUEUE, READ, role } from "../github/manifests.ts";
import type { Pull } from "../stand-ins/github/pull.ts";
import { BOT } from "../stand-ins/github/records.ts";
import { REPOSITORY, startApp } from "../support/app.ts";

const paint = (style, text) => (process.stdout.isTTY && !process.env.NO_COLOR ? styleText(style, text) : text);
const indented = (text, prefix) => text.replace(/^/gm, prefix);

console.log("Starting Latchkey, with stand-ins for GitHub and AWS on loopback. No account or network is used.");
const app = await startApp();
const { github, clouds } = app;
const printed = new Map<number, string>();

/** Markdown without the HTML and the link targets, which a terminal has no use for. */
function forTerminal(markdown: string) {
  return markdown
    .replaceAll("<summary>", "▾ ")
    .replaceAll("&nbsp;", " ")
    .replace(/<!--.*?-->|<\/?(details|summary|sub|b)\b[^>]*>/g, "")
    .replace(/\[(`[^`]*`)\]\([^)]*\)/g, "$1")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

function heading(text: string) {
  console.log(`\n${paint("bold", `━━ ${text}`)}`);
}

function showCloud(when: string) {
  console.log(`\n${paint("cyan", `AWS ${when}:`)}`);
  const grants = clouds.entries({ kind: "attachment" }).filter(({ on }) => on !== "role/latchkey");
  for (const line of grants.map(({ on, item }) => `  ${on} has ${item[0].split("/").at(-1)}`).sort()) console.log(line);
}

/** Prints what happened, waits for the App, and prints what it wrote or rewrote. */
async function step(pull: Pull, what: string) {
  console.log(`\n${paint("yellow", `▸ ${what}`)}`);
  await app.settled();
  for (const { id, user, body } of pull.comments) {
    const [before, text] = [printed.get(id), forTerminal(body)];
    if (user.login !== BOT || before === text) continue;
    printed.set(id, text);
    const news = text.split("\n").filter((line) => !before?.split("\n").includes(line));
    const isSmallEdit = before !== undefined && news.length <= 2;
    console.log(`\n  ${paint("green", `${BOT} ${before ? "edits its comment" : "comments"}:`)}`);
    console.log(indented(isSmallEdit ? news.join("\n") : text, "  │ "));
  }
  if (pull.state === "open") console.log(`\n  Check: ${pull.check?.conclusion}`);
}

async function applyAndMerge(pull: Pull) {
  pull.review("reviewer");
  const command = /\/apply [0-9a-f]+/.exec(pull.said[0])?.[0] ?? "/apply";
  pull.comment("reviewer", command);
  await step(pull, `reviewer approves, and comments ${command}`);
  pull.merge();
  await step(pull, "maintainer merges");
}

function expectCloud(name: string, ...policies: string[]) {
  const held = clouds.entries({ kind: "attachment", on: `role/${name}` }).map(({ item }) => item[0]);
  if (held.sort().join() !== policies.map(managed).sort().join()) throw new Error(`Role ${name} has ${held}`);
}

try {
  const holds = (name: string, policy: string) => attached(clouds.account, `role/${name}`, managed(policy));
  clouds.seed([holds("reports", FULL), holds("ingest", QUEUE), holds("latchkey", "IAMFullAccess")]);
  const repository = github.createRepository(REPOSITORY, {
    "iam/reports.yaml": attachment(FULL),
    "iam/ingest.yaml": role("ingest", { managedPolicyArns: [managed(QUEUE)] }),
  });
  showCloud("at the start");

  heading("1. Crossplane applies the manifests, and Latchkey only reviews");
  const narrowing = repository.open({ "iam/reports.yaml": attachment(READ) });
  await step(narrowing, `author opens #1, which edits an attachment's policyArn from ${FULL} to ${READ}`);

  heading("2. The team lets Latchkey apply the manifests");
  repository.push(config("manage"));
  await step(narrowing, "maintainer sets `mode: manage` in .github/latchkey.yml");
  await applyAndMerge(narrowing);
  showCloud("after #1");
  expectCloud("reports", READ);

  heading("3. A change that would never converge is refused, then mended");
  const adding = repository.open({ "iam/ingest-s3.yaml": attachment(READ, "ingest") });
  await step(adding, "author opens #2, which attaches a policy to a role that lists its own");
  adding.comment("reviewer", "/apply");
  await step(adding, "reviewer comments /apply");
  const listed = role("ingest", { managedPolicyArns: [managed(QUEUE), managed(READ)] });
  adding.push({ "iam/ingest-s3.yaml": null, "iam/ingest.yaml": listed });
  await step(adding, "author moves the policy into the role's list");
  await applyAndMerge(adding);
  showCloud("after #2");
  expectCloud("ingest", QUEUE, READ);

  heading("4. One line opens a path to administrator");
  const trusting = (Principal, Action = "sts:AssumeRole", Condition = undefined) =>
    JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, Principal, Condition }] });
  const [iam, issuer] = [`arn:aws:iam::${clouds.account}`, "token.actions.githubusercontent.com"];
  const pullRequests = trusting({ Federated: `${iam}:oidc-provider/${issuer}` }, "sts:AssumeRoleWithWebIdentity", {
    StringEquals: { [`${issuer}:sub`]: `repo:${REPOSITORY}:pull_request` },
  });
  const machines = trusting({ Service: "ec2.amazonaws.com" });
  const ops = (assumeRolePolicy: string) =>
    role("ops", { assumeRolePolicy, managedPolicyArns: [managed("AdministratorAccess")] });
  const trusts = (name: string, policy: string) => [
    iamEntry("role", clouds.account, `role/${name}`, [], { path: "/" }),
    iamEntry("trust", clouds.account, `role/${name}`, [], JSON.parse(policy)),
  ];
  clouds.seed([...trusts("preview", pullRequests), ...trusts("ops", machines), holds("ops", "AdministratorAccess")]);
  repository.push({
    "iam/preview.yaml": role("preview", { assumeRolePolicy: pullRequests }),
    "iam/ops.yaml": ops(machines),
  });
  const opening = repository.open({ "iam/ops.yaml": ops(trusting({ AWS: `${iam}:role/preview` })) });
  await step(opening, "author opens #3, in which role ops trusts role preview");
  if (!opening.said[0]?.includes("can become administrator")) throw new Error("The path was not reported");
} finally {
  await app.stop();
}
