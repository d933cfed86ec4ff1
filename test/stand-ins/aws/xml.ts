const escaped = (text) => String(text).replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Lists become repeated `itemTag` elements, as in AWS's query protocol. */
export function xml(value, itemTag = "member") {
  if (Array.isArray(value)) return value.map((item) => `<${itemTag}>${xml(item)}</${itemTag}>`).join("");
  if (value instanceof Map)
    return xml(
      [...value].map(([key, item]) => ({ key, value: item })),
      "entry",
    );
  if (typeof value !== "object") return escaped(value);
  return Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([tag, item]) => `<${tag}>${xml(item, itemTag)}</${tag}>`)
    .join("");
}

/** Reads `Tags.member.1.Key=a` as `{ Tags: [{ Key: "a" }] }`. */
export function parseQuery(body) {
  const input = {};
  for (const [key, value] of new URLSearchParams(body)) {
    const [name, member, position, field] = key.split(".");
    if (!member) input[name] = value;
    else {
      input[name] ||= [];
      input[name][position - 1] = field ? { ...input[name][position - 1], [field]: value } : value;
    }
  }
  return input;
}
