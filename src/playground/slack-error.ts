/** An error that Slack returns with `ok: false`. The details say which rule was broken. */
export class SlackError extends Error {
  readonly code: string;
  readonly details: string[];
  readonly extra: object;

  constructor(code: string, details: string[] = [], extra: object = {}) {
    super([code, ...details].join(": "));
    this.code = code;
    this.details = details;
    this.extra = extra;
  }
}
