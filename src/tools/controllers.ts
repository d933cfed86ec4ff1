import { crossplaneController } from "./crossplane/controller.ts";
import type { Controller } from "./kubernetes/controller.ts";

/** A controller that no tool reads. Its access objects are recognised, so that a change to one is unchecked. */
function unsupported(mention: RegExp, accessMention: RegExp): Controller {
  const cloudGroup = new RegExp(`\\.${mention.source}$`);
  return { mention, accessMention, cloudGroup, parameters: ["spec"], supports: () => false };
}

const ack = unsupported(/services\.k8s\.aws/, /\b(iam|identity|lakeformation)\.services\.k8s\.aws/);
const configConnector = unsupported(/cnrm\.cloud\.google\.com/, /\b(iam|identity)\.cnrm\.cloud\.google/);

/** The Kubernetes controllers that write to a cloud. `kubernetes/` reaches them only through this list. */
export const CONTROLLERS: readonly Controller[] = [crossplaneController, ack, configConnector];
