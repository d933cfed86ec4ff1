import { planGates } from "../../../src/apply/gates/plan.ts";
import { connection } from "../../services/connection/support.ts";
import { plan } from "../../support/plan.ts";
import { applyConfig, codes } from "../support.ts";

/** Plans against the stand-in clouds and asks the gates. With `acceptAll`, every finding has been accepted. */
export async function gated(
  base,
  head,
  { mode = "manage", acceptAll = false, aws = {}, config = {}, ...request } = {},
) {
  const cloud = connection({ aws }).reader();
  const planned = await plan(base, head, { mode, cloud, config, overrides: { region: "us-east-1" }, ...request });
  const accepted = acceptAll ? planned.findings.map(({ id }) => id) : [];
  const refusals = planGates(planned, mode, { config: applyConfig(config.apply), accepted });
  return { plan: planned, refusals, codes: codes(refusals) };
}

/** A Terraform root that declares no access. */
export const EMPTY_ROOT = 'provider "aws" {}\n';
