/** Keeps the SDKs, Probot and OpenTofu from looking for metadata servers, proxies, updates and AWS profiles. */
export const LOOPBACK_ONLY = {
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_CONFIG_FILE: "/dev/null",
  AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
  METADATA_SERVER_DETECTION: "none",
  NO_SMEE_SETUP: "true",
  CHECKPOINT_DISABLE: "1",
};
