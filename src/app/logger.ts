import { levels, pino } from "pino";
import { mapText } from "../core/json.ts";
import type { Logger } from "../core/logger.ts";
import type { Secrets } from "../core/secrets.ts";

/** JSON lines on standard error, masked on their way out. */
export function createLogger(level: string | undefined, secrets: Secrets): Logger {
  const known = [...Object.keys(levels.values), "silent"].find((name) => name === level?.toLowerCase());
  return pino(
    {
      level: known ?? "info",
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: {
        level: (label) => ({ level: label }),
        log: (fields) => mapText(fields, secrets.maskSecretsAndTokens),
      },
      hooks: { streamWrite: secrets.maskSecretsAndTokens },
    },
    process.stderr,
  );
}
