import fc from "fast-check";
import { expect, test } from "vitest";
import { Packer } from "../../src/github/planning/packing.ts";
import { memorySnapshot } from "../../src/source/memory.ts";

const snapshot = fc
  .uniqueArray(fc.tuple(fc.constantFrom("a", "b", "c"), fc.constantFrom("old", "new")), { selector: ([path]) => path })
  .map((files) => memorySnapshot(Object.fromEntries(files)));

test("a worker gets each snapshot's files in their order, whatever came before", () => {
  let edits = 0;
  const property = fc.property(fc.array(fc.tuple(snapshot, fc.boolean(), fc.nat(9))), (sent) => {
    const worker = new Packer();
    let main = new Packer();
    for (const [each, isBase, failure] of sent) {
      if (failure === 1) main = new Packer();
      const packed = structuredClone(main.pack(each, 1, { isBase }));
      if (packed.edits >= 0 && packed.files.size > 0) edits += 1;
      expect([...worker.unpack(packed, each.read).files]).toEqual([...each.files]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
  expect(edits).toBeGreaterThan(10);
});
