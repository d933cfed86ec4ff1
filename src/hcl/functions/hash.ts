import { createHash } from "node:crypto";
import { symbol } from "../../core/symbol.ts";
import type { Value } from "../value.ts";
import { fingerprint } from "../value-stats.ts";
import { anything, type Builtins, fail, fixed, text, undecided, variadic } from "./builtin.ts";

const NAMESPACES = new Map([
  ["dns", "6ba7b810-9dad-11d1-80b4-00c04fd430c8"],
  ["url", "6ba7b811-9dad-11d1-80b4-00c04fd430c8"],
  ["oid", "6ba7b812-9dad-11d1-80b4-00c04fd430c8"],
  ["x500", "6ba7b814-9dad-11d1-80b4-00c04fd430c8"],
]);

/** Each is a function of a text, and with `file` before its name a function of a file. */
export const DIGESTS = Object.entries({
  md5: digest("md5", "hex"),
  sha1: digest("sha1", "hex"),
  sha256: digest("sha256", "hex"),
  sha512: digest("sha512", "hex"),
  base64sha256: digest("sha256", "base64"),
  base64sha512: digest("sha512", "base64"),
});

export const HASH: Builtins = {
  ...Object.fromEntries(DIGESTS.map(([name, hash]) => [name, fixed([text], ([source]) => hash(source))])),
  bcrypt: variadic([anything], anything, (source, cost) => volatile("bcrypt", [...source, ...cost]), 1),
  // The result is a secret by its nature, and no access rests on it.
  rsadecrypt: fixed([text, text], undecided),
  uuid: fixed([], () => volatile("uuid")),
  uuidv5: fixed([text, text], ([namespace, name]) => uuidV5(NAMESPACES.get(namespace) ?? namespace, name)),
};

/** The result of a function that gives a new value on every plan. */
export function volatile(name: string, args: readonly Value[] = []): string {
  return symbol(`${name}()`, args.map(fingerprint), "volatile");
}

function digest(algorithm: string, encoding: "hex" | "base64") {
  return (content: string | Uint8Array) => createHash(algorithm).update(content).digest(encoding);
}

function uuidV5(namespace: string, name: string): string {
  const hex = namespace.replace(/^urn:uuid:|[{}-]/g, "");
  if (!/^[0-9a-f]{32}$/i.test(hex)) fail("The namespace must be dns, url, oid, x500 or a UUID");
  const bytes = createHash("sha1").update(hex, "hex").update(name).digest();
  bytes[6] = (bytes.readUInt8(6) & 0x0f) | 0x50;
  bytes[8] = (bytes.readUInt8(8) & 0x3f) | 0x80;
  return bytes.toString("hex", 0, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
