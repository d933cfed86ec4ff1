/** Keeps the SDKs, Probot and OpenTofu from looking for metadata servers, proxies and updates. */
export const LOOPBACK_ONLY = {
  AWS_EC2_METADATA_DISABLED: "true",
  METADATA_SERVER_DETECTION: "none",
  NO_SMEE_SETUP: "true",
  CHECKPOINT_DISABLE: "1",
};
