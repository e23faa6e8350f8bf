import pino, { type Logger } from "pino";
import { logLines } from "./log-lines.ts";
import { inheritPrinting } from "./printed.ts";

export type { Logger };

export const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"] as const;

export type LogLevel = (typeof LOG_LEVELS)[number];

/** JSON lines on standard error, from any thread. It never waits or throws: what cannot be held is dropped and counted. */
export function createLogger(level: LogLevel): Logger {
  inheritPrinting();
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    logLines(),
  );
}
