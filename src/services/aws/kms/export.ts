import { splitObject } from "../../../core/entry.ts";
import { regionOf } from "../../export/module.ts";
import type { Exporter } from "../../export.ts";

export const exporter: Exporter = {
  kinds: ["key-policy"],
  parentKinds: ["kms-key", "kms-alias"],
  terraform(module) {
    for (const entry of module.inventory.takeAll("key-policy")) {
      const [[, id], region] = [splitObject(entry.on), regionOf(entry)];
      module.add({
        type: "aws_kms_key_policy",
        name: `key ${id}`,
        attributes: { region, key_id: id, policy: module.document(entry) },
        holds: [entry],
        importId: region ? `${id}@${region}` : id,
      });
    }
  },
};
