export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string | Buffer;
}

export const text = (body: string | Buffer, status = 200, type = "text/plain; charset=utf-8"): Reply => ({
  status,
  headers: { "content-type": type },
  body,
});

export const json = (value: unknown, status = 200, headers: Record<string, string> = {}): Reply => ({
  status,
  headers: { "content-type": "application/json; charset=utf-8", ...headers },
  body: JSON.stringify(value),
});

/** A mistake in a request, which its sender is told about. */
export class BadRequest extends Error {
  readonly status: number;

  constructor(message: string, status = 400) {
    super(message);
    this.status = status;
  }
}
