import { entryKind, type Kind } from "../core/kind.ts";
import { backup } from "./aws/backup/index.ts";
import { dynamoDb } from "./aws/dynamodb/index.ts";
import { ecr, ecrRegistry } from "./aws/ecr/index.ts";
import { ecrReplication } from "./aws/ecr/replication.ts";
import { efs } from "./aws/efs/index.ts";
import { eks } from "./aws/eks/index.ts";
import { events } from "./aws/events/index.ts";
import { glue } from "./aws/glue/index.ts";
import { iam } from "./aws/iam/index.ts";
import { identityCenter } from "./aws/identity-center/index.ts";
import { kinesis } from "./aws/kinesis/index.ts";
import { kms } from "./aws/kms/index.ts";
import { lakeLocations } from "./aws/lake-locations/index.ts";
import { lakeFormation } from "./aws/lakeformation/index.ts";
import { lambda } from "./aws/lambda/index.ts";
import { lambdaUrls } from "./aws/lambda/urls.ts";
import { logDestinations } from "./aws/logs/destinations.ts";
import { logs } from "./aws/logs/index.ts";
import { openSearch } from "./aws/opensearch/index.ts";
import { organizations } from "./aws/organizations/index.ts";
import { passwordPolicy } from "./aws/password-policy/index.ts";
import { s3 } from "./aws/s3/index.ts";
import { secretsManager } from "./aws/secretsmanager/index.ts";
import { sns } from "./aws/sns/index.ts";
import { sqs } from "./aws/sqs/index.ts";
import { googleCustomRoles } from "./google/custom-roles/index.ts";
import { googleIam } from "./google/iam/index.ts";
import { googleIdentityPools } from "./google/identity-pools/index.ts";
import { googleObjects } from "./google/objects/index.ts";
import { googleServiceAccounts } from "./google/service-accounts/index.ts";
import { googleStorage } from "./google/storage/index.ts";
import { googleWorkloads } from "./google/workloads/index.ts";
import type { Service } from "./service.ts";

export const SERVICES: readonly Service[] = [
  iam,
  lakeFormation,
  googleStorage,
  googleIam,
  googleCustomRoles,
  googleIdentityPools,
  googleServiceAccounts,
  googleObjects,
  googleWorkloads,
  s3,
  kms,
  logs,
  logDestinations,
  sqs,
  sns,
  ecr,
  ecrRegistry,
  ecrReplication,
  secretsManager,
  glue,
  events,
  lambda,
  lambdaUrls,
  backup,
  dynamoDb,
  efs,
  kinesis,
  openSearch,
  lakeLocations,
  eks,
  identityCenter,
  organizations,
  passwordPolicy,
];

const byId = new Map(SERVICES.map((service) => [service.id, service]));

/** The service that owns an entry, slot or scope. */
export function serviceOf({ kind }: { readonly kind: Kind }): Service {
  const service = byId.get(entryKind(kind).service);
  if (!service) throw new Error(`The service of ${kind} is not in SERVICES`);
  return service;
}
