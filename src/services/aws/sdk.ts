// The parts of the AWS SDK that nearly every live plan loads. The build makes one compiled script of this file for the
// CLI, so import it with `import()`, and let it import nothing of Latchkey's, which the script would hold a copy of.
export { IAM } from "@aws-sdk/client-iam";
export { STS } from "@aws-sdk/client-sts";
export { parseKnownFiles } from "@smithy/core/config";
