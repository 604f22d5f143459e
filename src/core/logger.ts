type Log = (fields: object, message: string) => void;

/** Logs hold ids and causes, never what people wrote. */
export interface Logger {
  info: Log;
  warn: Log;
  error: Log;
}

const ignore: Log = () => {};

/** For a command, which reports what goes wrong in its own output. */
export const SILENT: Logger = { info: ignore, warn: ignore, error: ignore };
