import { json, type Reply } from "../http/reply.ts";
import { SlackError } from "../slack-error.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Fault, Faults } from "./faults.ts";
import type { Args, Method } from "./method.ts";
import { METHODS } from "./methods.ts";
import { RateLimiter } from "./rate-limiter.ts";

export interface Call {
  method: string;
  /** As sent, but with JSON and flags decoded, and without the token. */
  args: Args;
  at: number;
  /** Set if the call took effect. */
  result?: Args;
  /** Slack's error code, or `http_500`, `hang` or `drop` for an injected fault. */
  error?: string;
  details?: string[];
}

export interface WebApiOptions {
  /** Whether Slack's rate limits apply. They do by default. */
  rateLimits?: boolean;
  /** How many of the latest calls `slack.calls` holds at least. The default is 10,000. */
  callsKept?: number;
}

export class WebApi {
  readonly calls: Call[] = [];
  readonly faults = new Faults();
  readonly #workspace: Workspace;
  readonly #limiter?: RateLimiter;
  readonly #callsKept: number;

  constructor(workspace: Workspace, { rateLimits = true, callsKept = 10_000 }: WebApiOptions) {
    this.#workspace = workspace;
    this.#limiter = rateLimits ? new RateLimiter() : undefined;
    this.#callsKept = callsKept;
  }

  /** Resolves to the answer, or to undefined if the connection must be closed. */
  async answer(method: string, token: string | undefined, args: Args): Promise<Reply | undefined> {
    const call: Call = { method, args, at: this.#workspace.clock.now() };
    // Trimming in bulk keeps the cost of a call constant.
    if (this.calls.push(call) > 2 * this.#callsKept) this.calls.splice(0, this.#callsKept);

    const fault = this.faults.take(method, args);
    if (!fault) return this.#run(call, token);
    if (fault.applied) this.#run(call, token);
    if (!fault.hang && !fault.drop) return fail(call, fault);
    call.error = fault.hang ? "hang" : "drop";
    if (fault.hang) await fault.removed;
    return undefined;
  }

  #run(call: Call, token: string | undefined): Reply {
    try {
      const method = this.#authorise(call.method, token);
      const retryAfter = this.#throttle(call, method);
      if (retryAfter) return fail(call, { status: 429, retryAfter });
      call.result = { ok: true, ...method.run(this.#workspace, call.args) };
      return json(call.result, 200, { "x-oauth-scopes": this.#workspace.scopes.join(",") });
    } catch (error) {
      if (!(error instanceof SlackError)) throw error;
      Object.assign(call, { error: error.code, details: error.details });
      const messages = error.details.map((detail) => `[ERROR] ${detail}`);
      const details = messages.length > 0 && { errors: error.details, response_metadata: { messages } };
      return json({ ok: false, error: error.code, ...error.extra, ...details });
    }
  }

  #authorise(name: string, token: string | undefined): Method {
    const method = METHODS.get(name);
    const { credentials } = this.#workspace;
    if (!method) throw new SlackError("unknown_method");
    if (!token) throw new SlackError("not_authed");
    if (token !== credentials.botToken && token !== credentials.appToken)
      throw new SlackError("invalid_auth");
    if (token !== credentials[method.token ?? "botToken"]) throw new SlackError("not_allowed_token_type");
    if (method.scope) this.#workspace.requireScope(method.scope);
    return method;
  }

  #throttle({ method, args, at }: Call, { limit }: Method): number | undefined {
    return (
      limit && this.#limiter?.take(limit.perChannel ? `${method} ${String(args.channel)}` : method, limit, at)
    );
  }
}

function fail(call: Call, { error, status = error ? 200 : 500, retryAfter = 1 }: Fault): Reply {
  call.error = error ?? (status === 429 ? "ratelimited" : `http_${status}`);
  return json(
    { ok: false, error: call.error },
    status,
    status === 429 ? { "retry-after": String(retryAfter) } : {},
  );
}
