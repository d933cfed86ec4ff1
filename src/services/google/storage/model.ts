import { keyOf } from "../../../core/entry.ts";
import { code } from "../../../core/text.ts";
import type { ServiceModel } from "../../service.ts";
import { bindingParts, bucketEntry, describeBinding, describeMember, describeObject, namesOfMember } from "../model.ts";
import { defaultBindings, defaultObjectAcl } from "./acl.ts";

export const storageModel: ServiceModel = {
  describe(slot) {
    const object = describeObject(slot);
    const [first = ""] = slot.item;
    if (slot.kind === "bucket") return { object, what: "exists" };
    if (slot.kind === "bucket-setting") return { object, what: code(first) };
    if (slot.kind === "default-object-acl")
      return { object, what: `default object access for ${describeMember(first)}` };
    return { object, what: describeBinding(slot) };
  },

  requires: ({ kind, on }) => (kind === "bucket" ? [] : [bucketEntry(on)]),

  affected(entry) {
    if (entry.kind === "bucket" || entry.kind === "bucket-setting") return { names: [] };
    const member = entry.kind === "default-object-acl" ? (entry.item[0] ?? "") : bindingParts(entry).member;
    return { names: namesOfMember(member) };
  },

  defaults: ({ on }, createdWith) =>
    createdWith.some(({ item, value }) => item[0] === "uniformAccess" && value === true)
      ? defaultBindings(on, true)
      : [...defaultBindings(on, false), ...defaultObjectAcl(on)],

  contents: () => "its objects",

  isDefault: (entry) =>
    [...defaultBindings(entry.on, true), ...defaultObjectAcl(entry.on)].some(
      (given) => keyOf(given) === keyOf(entry) && given.value === entry.value,
    ),
};
