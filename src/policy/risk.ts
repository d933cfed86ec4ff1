/** What a reviewer looks at first. AWS's access levels do not tell reading data from reading settings, and call `kms:Decrypt` a write. */
import type { Action } from "./catalogue.ts";

/** The actions that return stored data or secrets. */
const READS_DATA: Readonly<Record<string, RegExp>> = {
  athena: /^GetQueryResults(Stream)?$/,
  codecommit: /^(GitPull|GetFile|GetBlob)$/,
  dynamodb: /^(GetItem|BatchGetItem|Query|Scan|PartiQLSelect|GetRecords)$/,
  ecr: /^(BatchGetImage|GetDownloadUrlForLayer)$/,
  kinesis: /^(GetRecords|SubscribeToShard)$/,
  kms: /^Decrypt$/,
  lakeformation: /^GetDataAccess$/,
  logs: /^(GetLogEvents|FilterLogEvents|GetQueryResults|StartLiveTail)$/,
  s3: /^GetObject(Version)?$/,
  secretsmanager: /^(Batch)?GetSecretValue$/,
  sqs: /^ReceiveMessage$/,
  ssm: /^GetParameter(s|sByPath|History)?$/,
};

/** The services that are spelt out however many others a change touches. */
export const KEY_SERVICES: readonly string[] = ["iam", "sts", ...Object.keys(READS_DATA)];

export function readsData({ service, name }: Action): boolean {
  return READS_DATA[service]?.test(name) ?? false;
}

export function levelOf(action: Action): string {
  return readsData(action) ? "read" : action.level;
}
