import { type DestinationStream, type Logger, pino } from "pino";
import { messageOf } from "../../core/text.ts";
import { statusOf } from "../http-status.ts";

/** One JSON object a line. Errors carry requests, payloads and signatures, so only these fields of one are kept. */
export function createLog(level: string, destination?: DestinationStream): Logger {
  const err = (error: unknown) => ({
    message: messageOf(error),
    status: statusOf(error),
    stack: error instanceof Error ? error.stack : undefined,
  });
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, formatters, serializers: { err }, timestamp: pino.stdTimeFunctions.isoTime }, destination);
}
