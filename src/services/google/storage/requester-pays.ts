import { CloudError } from "../../failure.ts";
import type { GoogleRequest, Send } from "../api.ts";

/** What it takes to bill a request to a project. */
export const BILLING_PERMISSION = "serviceusage.services.use";

/**
 * A requester-pays bucket answers 400 to any request that names no project to bill. Naming one takes a permission, so
 * `project` is named only for the buckets that have asked.
 */
export function billingTo(project: string, send: Send): Send {
  const requesterPays = new Set<string>();

  async function billed<Answer>(request: GoogleRequest): Promise<Answer> {
    try {
      return await send({ ...request, query: { ...request.query, userProject: project } });
    } catch (error) {
      if (!(error instanceof CloudError && error.message.includes(BILLING_PERMISSION))) throw error;
      // A plan names the call that was denied, which is how the operator learns what to grant.
      throw new CloudError(BILLING_PERMISSION, error.kind, error.code, error.message);
    }
  }

  return async (request) => {
    const { bucket } = request;
    if (bucket === undefined) return send(request);
    if (requesterPays.has(bucket)) return billed(request);
    try {
      return await send(request);
    } catch (error) {
      if (!(error instanceof CloudError && error.code === "400" && /requester.pays/i.test(error.message))) throw error;
      requesterPays.add(bucket);
      return billed(request);
    }
  };
}
