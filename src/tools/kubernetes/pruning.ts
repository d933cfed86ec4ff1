import type { JsonObject } from "../../core/json.ts";
import { annotationOf } from "./metadata.ts";
import { textAt } from "./tree.ts";

const ARGO_OPTIONS = "argocd.argoproj.io/sync-options";
const FLUX_PRUNE = "kustomize.toolkit.fluxcd.io/prune";

/** Argo CD and Flux leave such an object in the cluster when it leaves the repository. */
export function neverPrunedBy(value: JsonObject): string | undefined {
  const options = annotationOf(value, ARGO_OPTIONS)?.split(",") ?? [];
  if (options.some((option) => option.trim() === "Prune=false")) return `${ARGO_OPTIONS}: Prune=false`;
  const flux = annotationOf(value, FLUX_PRUNE) ?? textAt(value, "metadata", "labels", FLUX_PRUNE);
  return flux?.toLowerCase() === "disabled" ? `${FLUX_PRUNE}: disabled` : undefined;
}
