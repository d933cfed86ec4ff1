import { gunzipSync } from "node:zlib";
import { HCL_LIMITS, limitError } from "../limits.ts";
import { cleanText } from "../text.ts";
import type { Value } from "../value.ts";
import { type Builtins, fail, fixed, text, undecided } from "./builtin.ts";

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const ENCODINGS = new Map<string, BufferEncoding>([
  ["utf-8", "utf8"],
  ["utf-16le", "utf16le"],
  ["iso-8859-1", "latin1"],
]);

export const ENCODING: Builtins = {
  base64decode: fixed([text], ([source]) => decodeUtf8(fromBase64(source))),
  base64encode: fixed([text], ([source]) => Buffer.from(source).toString("base64")),
  base64gunzip: fixed([text], ([source]) => decodeUtf8(gunzip(fromBase64(source)))),
  // Go's compressor and zlib give different bytes, and a wrong text is worse than an unknown one.
  base64gzip: fixed([text], undecided),
  textdecodebase64: fixed([text, encoding], ([source, name]) => cleanText(fromBase64(source).toString(name))),
  textencodebase64: fixed([text, encoding], ([source, name]) => {
    const bytes = Buffer.from(source, name);
    return bytes.toString(name) === source ? bytes.toString("base64") : fail("The text does not fit the encoding");
  }),
  urldecode: fixed([text], ([source]) => {
    try {
      return cleanText(decodeURIComponent(source.replaceAll("+", " ")));
    } catch {
      return fail("The text is not valid URL encoding");
    }
  }),
  urlencode: fixed([text], ([source]) =>
    Buffer.from(source)
      .toString("latin1")
      .replace(/[^\w.~-]/g, (byte) =>
        byte === " " ? "+" : `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
      ),
  ),
};

export function decodeUtf8(bytes: Uint8Array): string {
  try {
    return cleanText(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    return fail("The content is not valid UTF-8");
  }
}

function encoding(name: Value): BufferEncoding {
  return ENCODINGS.get(text(name).toLowerCase()) ?? undecided();
}

function fromBase64(written: string): Buffer {
  const source = written.replace(/[\r\n]/g, "");
  return BASE64.test(source) && source.length % 4 === 0
    ? Buffer.from(source, "base64")
    : fail("The text is not valid Base64");
}

function gunzip(bytes: Buffer): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: HCL_LIMITS.textLength.most });
  } catch (error) {
    if (error instanceof RangeError) throw limitError("textLength");
    return fail("The content is not valid gzip");
  }
}
