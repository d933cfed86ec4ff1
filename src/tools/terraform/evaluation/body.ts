import { unique } from "../../../core/collections.ts";
import { hashOf, type Json, type JsonObject } from "../../../core/json.ts";
import { symbol } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { toJson } from "../../../hcl/json.ts";
import { staticPath } from "../../../hcl/references.ts";
import { list, type Value } from "../../../hcl/value.ts";
import { blockIn, blockType, type ConfigBlock } from "../config/block.ts";
import { withoutKeys } from "../moves.ts";
import { type Context, openObject } from "./context.ts";
import { anyElement, type Element, elementsOf, instanceCountFingerprint, iterator } from "./instance-key.ts";
import { restsOnDefaults, untrustedDefaults } from "./variables.ts";

const META = ["count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection", "timeouts"];

/** The arguments and nested blocks of one instance of a block, evaluated as they are asked for. */
export class Body {
  readonly #configBlock: ConfigBlock;
  readonly #context: Context;

  constructor(configBlock: ConfigBlock, context: Context) {
    this.#configBlock = configBlock;
    this.#context = context;
  }

  names(): string[] {
    const { type, arguments: given, blocks } = this.#configBlock;
    const names = unique([...given.keys(), ...blocks.map(blockType)]);
    return ["resource", "data", "ephemeral"].includes(type) ? names.filter((name) => !META.includes(name)) : names;
  }

  /** For a reference. `computed` gives what the provider fills in, by its path. Undefined for what is not set. */
  value(name: string, computed: (path: string) => Value): Value | undefined {
    const argument = this.#configBlock.arguments.get(name);
    if (argument) return this.#context.evaluate(argument) ?? undefined;
    const blocks = this.blocks(name).map((block, index) => {
      const inner = (path: string) => computed(`${name}[${index}].${path}`);
      if (typeof block === "string") return block;
      return openObject(
        () => symbol(name, block.json()),
        (field) => block.value(field, inner) ?? inner(field),
      );
    });
    if (blocks.length === 0) return undefined;
    const isPartial = blocks.some((block) => typeof block === "string");
    // Providers on the plugin framework have single nested blocks, which are read without `[0]`.
    return { ...list(blocks, isPartial), ...(blocks.length === 1 && { mayBeItem: true }) };
  }

  /** Never fails: see `Context.orSymbol`. Blocks of unknown number are one symbol among the others. */
  field(name: string): Json {
    const argument = this.#configBlock.arguments.get(name);
    if (argument) return this.#context.orSymbol(name, argument, toJson);
    const blocks = this.blocks(name).map((block) => (typeof block === "string" ? block : block.json()));
    return blocks.length > 0 ? blocks : null;
  }

  json(names: readonly string[] = this.names()): JsonObject {
    return Object.fromEntries(names.map((name) => [name, this.field(name)]).filter(([, value]) => value !== null));
  }

  blocks(type: string): (Body | string)[] {
    return this.#configBlock.blocks
      .filter((block) => blockType(block) === type)
      .flatMap((block) => (block.type === "dynamic" ? this.#expand(block) : [new Body(block, this.#context)]));
  }

  #expand(dynamic: ConfigBlock): (Body | string)[] {
    const [type, content, forEach] = [
      blockType(dynamic),
      blockIn(dynamic, "content"),
      dynamic.arguments.get("for_each"),
    ];
    if (!content || !forEach) return [symbol(`dynamic ${type}`)];
    const { module, owner } = this.#context;
    const { tracer } = module.run;
    const renamed = dynamic.arguments.get("iterator");
    const name = String((renamed && staticPath(renamed.expression)?.[0]) ?? type);
    const { value, notes } = tracer.collect(() =>
      this.#context.orSymbol(type, forEach, (value) => elementsOf(tracer.traced(value))),
    );
    tracer.note(...notes);
    const bodyFor = (element: Element) =>
      new Body(
        content,
        this.#context.with(
          name,
          iterator(element, () => tracer.note(...notes)),
        ),
      );
    const sample = (element: Element) => tracer.collect(() => bodyFor(element).json()).value;

    const elements = typeof value === "string" ? [anyElement(value)] : value;
    module.run.budget.spend(elements.length);
    if (elements.length === 0 && restsOnDefaults(module, notes)) {
      const unreadInput = {
        ...module.position(dynamic),
        id: `dormant ${withoutKeys(module.run.stableAddress(owner))} ${type}`,
        fingerprint: hashOf([instanceCountFingerprint(dynamic, this.#context), sample(anyElement(symbol("each")))]),
        cause: "unknown" as const,
        reason: `A dynamic ${code(type)} of ${code(withoutKeys(owner))} gives no blocks ${untrustedDefaults(module)}`,
      };
      tracer.note({ kind: "unread", unreadInput });
    }
    return elements.map((element) =>
      element.multiplicity
        ? symbol(`dynamic ${type}`, [element.multiplicity, bodyFor(element).json()])
        : bodyFor(element),
    );
  }
}
