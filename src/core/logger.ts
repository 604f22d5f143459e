type Log = (fields: object, message: string) => void;

/** Logs hold ids and causes, never what people wrote. */
export interface Logger {
  debug: Log;
  info: Log;
  warn: Log;
  error: Log;
}
