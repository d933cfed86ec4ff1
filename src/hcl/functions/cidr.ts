import { isIPv4, isIPv6 } from "node:net";
import { list, type Value } from "../value.ts";
import { type Builtins, fail, fixed, integer, text, variadic } from "./builtin.ts";

interface Network {
  readonly bits: 32 | 128;
  readonly first: bigint;
  readonly prefix: number;
}

export const CIDR: Builtins = {
  cidrcontains: fixed([network, text], ([outer, written]) => {
    const inner = network(written.includes("/") ? written : `${written}/${written.includes(":") ? 128 : 32}`);
    if (inner.bits !== outer.bits) fail("The addresses are of different families");
    return inner.first >= outer.first && inner.first + sizeOf(inner) <= outer.first + sizeOf(outer);
  }),
  cidrhost: fixed([network, integer], ([source, host]) => {
    const offset = BigInt(host) + (host < 0 ? sizeOf(source) : 0n);
    if (offset < 0n || offset >= sizeOf(source)) fail("The prefix has no host with this number");
    return addressText({ ...source, first: source.first + offset });
  }),
  cidrnetmask: fixed([network], ([source]) =>
    source.bits === 32 ? addressText({ ...source, first: (1n << 32n) - sizeOf(source) }) : fail("IPv6 has no netmasks"),
  ),
  cidrsubnet: fixed([network, integer, integer], ([source, newBits, index]) => {
    const subnet = extend(source, newBits);
    return subnetText(source, { ...subnet, first: source.first + BigInt(index) * sizeOf(subnet) });
  }),
  cidrsubnets: variadic([network], integer, ([source], extensions) => {
    let next = source.first;
    return list(
      extensions.map((newBits) => {
        const subnet = extend(source, newBits < 1 ? fail("The prefix must grow by at least one bit") : newBits);
        const size = sizeOf(subnet);
        const first = ((next + size - 1n) / size) * size;
        next = first + size;
        return subnetText(source, { ...subnet, first });
      }),
    );
  }),
};

function network(value: Value): Network {
  const [, written = "", length] = /^([\da-f.:]{2,45})\/(\d{1,3})$/i.exec(text(value)) ?? [];
  // Terraform reads leading zeros as decimal.
  const dotted = written.replace(/\b0+(?=\d)/g, "");
  const bits = isIPv4(dotted) ? 32 : 128;
  if ((bits === 128 && !isIPv6(written)) || Number(length) > bits) fail("The text is not a CIDR prefix");
  const address =
    bits === 32 ? dotted.split(".").reduce((sum, part) => (sum << 8n) + BigInt(part), 0n) : ipv6Number(written);
  const hostBits = BigInt(bits - Number(length));
  return { bits, prefix: Number(length), first: (address >> hostBits) << hostBits };
}

/** The URL parser writes an IPv6 address in its shortest form, with hexadecimal groups only. */
function shortIpv6(address: string): string {
  return new URL(`http://[${address}]`).hostname.slice(1, -1);
}

function ipv6Number(address: string): bigint {
  const [head = [], tail = []] = shortIpv6(address)
    .split("::")
    .map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return BigInt(`0x${groups.map((group) => group.padStart(4, "0")).join("")}`);
}

function sizeOf({ bits, prefix }: Network): bigint {
  return 1n << BigInt(bits - prefix);
}

function extend(source: Network, newBits: number): Network {
  if (newBits < 0 || source.prefix + newBits > source.bits) fail("The prefix cannot grow by this many bits");
  return { ...source, prefix: source.prefix + newBits };
}

function subnetText(outer: Network, subnet: Network): string {
  if (subnet.first < outer.first || subnet.first >= outer.first + sizeOf(outer))
    fail("The subnet does not fit in the prefix");
  return `${addressText(subnet)}/${subnet.prefix}`;
}

function addressText({ bits, first }: Network): string {
  const hex = first.toString(16).padStart(bits / 4, "0");
  return bits === 32 ? Buffer.from(hex, "hex").join(".") : shortIpv6(hex.replace(/.{4}(?!$)/g, "$&:"));
}
