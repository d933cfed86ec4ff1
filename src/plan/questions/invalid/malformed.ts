import { unique } from "../../../access/collections.ts";
import { keyOf } from "../../../access/entry.ts";
import { capitalise } from "../../../access/text.ts";
import type { Answer, Hazard, Scene } from "../../scene.ts";
import { declared } from "../declared.ts";
import { faultsOf, isDocument } from "../documents.ts";
import { documentName } from "../naming.ts";

export function malformedPolicies(scene: Scene): Answer {
  const hazards = declared(scene, isDocument).flatMap(({ entry, cause }) =>
    unique(faultsOf(entry)).map(
      (fault): Hazard => ({
        rule: "malformed-policy",
        subject: `${keyOf(entry)} ${fault}`,
        cause,
        refused: [entry],
        title: `${capitalise(documentName(entry))} ${fault}`,
        detail: "AWS refuses the whole document, so the apply fails and none of it takes effect. Correct the document.",
      }),
    ),
  );
  return { hazards };
}
