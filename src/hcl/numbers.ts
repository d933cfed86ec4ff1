const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;

/**
 * Numbers are doubles here and 512 bits in Terraform. A whole number too long for a double is in practice an id, so
 * it stays a string of its digits, which converts wherever a number or a text is needed.
 */
export function numberFromText(text: string): number | string | undefined {
  const number = DECIMAL.test(text) ? Number(text) : Number.NaN;
  if (!Number.isFinite(number)) return undefined;
  return Number.isSafeInteger(number) || /[.eE]/.test(text) ? number : BigInt(text).toString();
}

/** Never with an exponent. */
export function numberToText(number: number): string {
  const text = String(number);
  const [, sign, whole, fraction = "", power] = /^(-?)(\d)\.?(\d+)?e([+-]\d+)$/.exec(text) ?? [];
  if (power === undefined) return text;
  const [digits, exponent] = [`${whole}${fraction}`, Number(power)];
  return sign + (exponent < 0 ? `0.${"0".repeat(-exponent - 1)}${digits}` : digits.padEnd(exponent + 1, "0"));
}

/** Drops the error that a double adds to decimal arithmetic, so that `0.1 + 0.2` is `0.3`, as in Terraform. */
export function withoutNoise(number: number): number {
  if (Number.isInteger(number)) return number + 0;
  const rounded = Number(number.toPrecision(15));
  return Number(number.toPrecision(12)) === rounded ? rounded : number;
}
