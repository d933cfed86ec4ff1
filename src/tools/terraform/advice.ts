import type { Advice } from "../advice.ts";

export const advice: Advice = {
  recreate: () => ({ advice: "Give the resource a new name, so that the old one is destroyed." }),
  keepShared(remover, keeper, keeperRaces) {
    const [{ resource, project }, kept] = [remover.latest, keeper.latest.resource];
    if (keeper.latest.project.id !== project.id) return undefined;
    if (kept === resource) return { advice: "Drop `create_before_destroy` from it." };
    if (kept.block === resource.block)
      return { advice: "Key the instances by what they grant, with `for_each` and `moved` blocks." };
    const isRename = !remover.head && keeperRaces && keeper.action === "create" && kept.type === resource.type;
    if (!isRename) return undefined;
    return {
      advice: "Add a `moved` block with exactly these two addresses, so that nothing is destroyed.",
      remedy: { edit: "add-moved", from: resource.address, resource: kept },
    };
  },
  followReplacement: "Refer to the object's `id`, or use `replace_triggered_by`.",
  refreshReference: "Write the value itself.",
  deletedProject:
    "Deleting a Terraform root destroys nothing. Remove its resources and apply that first, then delete the folder.",
  replacementCollides:
    "With `create_before_destroy` the replacement is made while the old one still has the name, and fails. Use `name_prefix`, or drop that setting.",
  adopt: "Add an `import` block, or choose another name.",
  stabilise: "Use a fixed value, or list it in `ignore_changes`.",
  protectingField: ({ fields }) => (fields.deletion_policy === "PREVENT" ? "deletion_policy" : undefined),
};
