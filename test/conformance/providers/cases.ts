import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CURRENT_PROVIDERS } from "../support/isolated-tofu.ts";

const CASES = join(import.meta.dirname, "../../cases");

/** The stand-ins create no projects and enable no services, so a case's project is one that is already there. */
function withExistingProject(text) {
  return text
    .replace(/^resource "google_project(_service)?" [\s\S]*?^\}\n/gm, "")
    .replace(/google_project\.\w+\.project_id/g, '"existing"');
}

function changeOf(folder) {
  const read = (file) => (existsSync(join(CASES, folder, file)) ? readFileSync(join(CASES, folder, file), "utf8") : "");
  const [base, head] = ["base/main.tf", "head/main.tf"].map(read).map(withExistingProject);
  const provider = folder.includes("/tf-lf-") ? "aws" : "google";
  const version = /version *= "([\d.]+)"/.exec(head)?.[1] ?? CURRENT_PROVIDERS[provider];
  const { flags, names } = JSON.parse(read("case.json"));
  return { name: folder, provider, version, base, head, flags, names };
}

/** The known cases on Google and Lake Formation, as changes that can be applied. */
export const KNOWN_CHANGES = readdirSync(CASES, { recursive: true, encoding: "utf8" })
  .filter((path) => /^(core|verdicts)\/tf-(gcs|lf|editor-binding|recreated-bucket)-[^/]+\/case\.json$/.test(path))
  .map((path) => changeOf(dirname(path)));
