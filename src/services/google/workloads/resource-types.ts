import type { Claim } from "../../../core/claim.ts";
import type { Fields } from "../../../core/fields.ts";
import { GOOGLE, UNKNOWN_REGION } from "../../../core/places.ts";
import { lastPart } from "../../../core/text.ts";
import { exclusive, replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import type { ServiceTypes } from "../../service-types.ts";
import { serviceAccountId } from "../iam/resource-types.ts";
import { accountEntry, dataformAgent, KIND, type WorkloadType, workloadObject } from "./model.ts";

const projectOf = (fields: Fields) => fields.text("project") || fields.destination.googleProject;

function regionOf(fields: Fields): string {
  const region = fields.text("region") || fields.destination.region;
  return region === UNKNOWN_REGION ? "" : region;
}

interface WorkloadFields extends Pick<Claim, "field" | "staysWhenOmitted"> {
  /** The fields that name it within its project and region. */
  readonly namedBy: readonly string[];
  name?(fields: Fields, field: string): string;
  account(fields: Fields): string | undefined;
}

function workloadType(
  type: WorkloadType,
  { field, namedBy, name, account, staysWhenOmitted }: WorkloadFields,
): TerraformType {
  const naming = ["project", "region", ...namedBy];
  return {
    accessFields: [...naming, field],
    plannedFields: [field],
    edits: replacedBy(...naming),
    claims(fields) {
      const names = namedBy.map((part) => lastPart(name?.(fields, part) ?? fields.required(part)));
      const on = workloadObject({ type, project: projectOf(fields), region: regionOf(fields), names });
      const [scope, given] = [{ kind: KIND, place: GOOGLE, on, item: [] } as const, account(fields)];
      return given ? [{ ...exclusive(field, scope, [accountEntry(on, given)]), staysWhenOmitted }] : [];
    },
  };
}

const WORKFLOW: WorkloadFields = {
  field: "service_account",
  namedBy: ["name"],
  account: (fields) => fields.text("service_account"),
  staysWhenOmitted: true,
};

export const WORKLOAD_TYPES: ServiceTypes = {
  terraform: {
    google_dataform_repository: workloadType("dataform_repository", {
      field: "service_account",
      namedBy: ["name"],
      account: (fields) => fields.text("service_account") || dataformAgent(projectOf(fields)),
    }),
    // With no account of its own it runs as its repository does, which has that entry.
    google_dataform_repository_workflow_config: {
      ...workloadType("dataform_workflow", {
        field: "invocation_config",
        namedBy: ["repository", "name"],
        account: (fields) => fields.blocks("invocation_config")[0]?.text("service_account"),
      }),
      blocks: ["invocation_config"],
    },
    google_workflows_workflow: { ...workloadType("workflow", WORKFLOW), generatedField: "name" },
  },
  upjet: upjetGroup("workflows", "gcp", {
    Workflow: {
      // With no `name`, upjet knows a workflow only by its external name.
      terraform: workloadType("workflow", {
        ...WORKFLOW,
        name: (fields, field) => fields.text(field) || fields.required("id"),
      }),
      externalName: "id",
      cloudAssignsId: true,
      references: { serviceAccount: serviceAccountId },
    },
  }),
};
