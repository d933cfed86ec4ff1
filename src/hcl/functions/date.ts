import type { Value } from "../value.ts";
import { type Builtins, fail, fixed, text } from "./builtin.ts";
import { volatile } from "./hash.ts";

interface Time {
  /** Read with the UTC methods, it gives the time on the clock in `zone`. */
  readonly clock: Date;
  /** As in `+05:30`. */
  readonly zone: string;
  readonly instant: number;
}

const RFC_3339 = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(\.\d+)?(Z|[+-]\d\d:\d\d)$/;
const DURATION_PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h)/gy;
const MILLISECONDS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, μs: 1e-3, ms: 1, s: 1e3, m: 6e4, h: 36e5 };
const FORMAT_TOKEN = /''|'((?:[^']|'')*)('?)|([A-Za-z])\3*/g;
const MONTHS = "January February March April May June July August September October November December".split(" ");
const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

export const DATE: Builtins = {
  formatdate: fixed([text, time], ([pattern, moment]) => formatDate(pattern, moment)),
  plantimestamp: fixed([], () => volatile("plantimestamp")),
  timeadd: fixed([time, text], ([start, duration]) => {
    const clock = new Date(start.clock.getTime() + Math.floor(millisecondsIn(duration)));
    return formatDate("YYYY-MM-DD'T'hh:mm:ssZ", { ...start, clock });
  }),
  timecmp: fixed([time, time], ([a, b]) => Math.sign(a.instant - b.instant)),
  timestamp: fixed([], () => volatile("timestamp")),
};

function time(value: Value): Time {
  const written = text(value);
  const [, local, fraction = "", zone = "Z"] = RFC_3339.exec(written) ?? [];
  const [clock, instant] = [new Date(`${local}${fraction}Z`), Date.parse(written)];
  // JavaScript rolls 30 February over into March.
  if (!local || Number.isNaN(instant) || !clock.toISOString().startsWith(local))
    fail("The text is not an RFC 3339 time");
  return { clock, instant, zone: /[1-9]/.test(zone) ? zone : "+00:00" };
}

function millisecondsIn(duration: string): number {
  const unsigned = duration.replace(/^[+-]/, "");
  const parts = [...unsigned.matchAll(DURATION_PART)];
  const total = parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (MILLISECONDS[unit] ?? 0), 0);
  const isValid = unsigned === "0" || (parts.length > 0 && parts.map(([part]) => part).join("") === unsigned);
  if (!isValid || total > 2 ** 63 / 1e6) fail("The text is not a duration");
  return duration.startsWith("-") ? -total : total;
}

function formatDate(pattern: string, moment: Time): string {
  const fields = fieldsOf(moment);
  return pattern.replace(FORMAT_TOKEN, (token, quoted?: string, closer?: string) => {
    if (token === "''") return "'";
    if (quoted !== undefined)
      return closer ? quoted.replaceAll("''", "'") : fail("The date format has an unclosed quote");
    return fields.get(token) ?? fail("The date format has an unknown verb");
  });
}

function fieldsOf({ clock, zone }: Time): Map<string, string> {
  const [year, hour] = [String(clock.getUTCFullYear()).padStart(4, "0"), clock.getUTCHours()];
  const [month = "", day = ""] = [MONTHS[clock.getUTCMonth()], DAYS[clock.getUTCDay()]];
  const [isUtc, offset] = [zone === "+00:00", zone.replace(":", "")];
  const fields = new Map(
    Object.entries({
      YYYY: year,
      YY: year.slice(-2),
      MMMM: month,
      MMM: month.slice(0, 3),
      EEEE: day,
      EEE: day.slice(0, 3),
      AA: hour < 12 ? "AM" : "PM",
      aa: hour < 12 ? "am" : "pm",
      ZZZZZ: zone,
      ZZZZ: offset,
      ZZZ: isUtc ? "UTC" : offset,
      Z: isUtc ? "Z" : zone,
    }),
  );
  const numbers = {
    M: clock.getUTCMonth() + 1,
    D: clock.getUTCDate(),
    h: hour,
    H: hour % 12 || 12,
    m: clock.getUTCMinutes(),
    s: clock.getUTCSeconds(),
  };
  for (const [letter, value] of Object.entries(numbers)) {
    fields.set(letter, String(value)).set(letter + letter, String(value).padStart(2, "0"));
  }
  return fields;
}
