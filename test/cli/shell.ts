import { runProgram } from "../../src/cli/program.ts";

/** Runs the command line in this process. With `answer` there is a terminal, and that is what is typed at it. */
export async function latchkey(line, { cwd = process.cwd(), env = {}, answer = undefined } = {}) {
  const [out, err] = [[], []];
  const status = await runProgram(Array.isArray(line) ? line : line.split(" "), {
    cwd,
    env,
    paint: (_style, text) => text,
    print: (text) => out.push(text),
    note: (text) => err.push(text),
    progress: () => {},
    ask: answer && (async () => answer()),
  });
  return { status, out: out.join("\n"), err: err.join("\n") };
}

export const S3_FULL = "AmazonS3FullAccess";
export const S3_READ = "AmazonS3ReadOnlyAccess";

/** Editing its policy makes Crossplane leave the old one attached. */
export function attachment(policy) {
  return `apiVersion: iam.aws.crossplane.io/v1beta1
kind: RolePolicyAttachment
metadata: { name: s3 }
spec:
  forProvider:
    roleName: reports
    policyArn: arn:aws:iam::aws:policy/${policy}
`;
}
