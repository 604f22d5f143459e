import { messageOf, Problem } from "../../core/errors.ts";
import { digest } from "../../core/ids.ts";
import { mapText, type JsonObject } from "../../core/json.ts";
import type { Run } from "../../core/thread.ts";
import { byPortableName } from "../../core/tools.ts";
import { clip } from "../../core/words.ts";
import { messageForClient, type Client, type AuthenticatedRequest } from "../clients/client.ts";
import { follow, waitingReason } from "../clients/follow.ts";
import { GatewayCalls, type GatewayDeps } from "./calls.ts";
import { threadOf } from "./records.ts";
import { callEndOf, failure, resultOf, stillOpen, WAIT_TOOL } from "./results.ts";
import { answerMcp, SESSION_HEADER, toolServer } from "./stateless.ts";
import {
  CallToolRequestSchema,
  CancelledNotificationSchema,
  ListToolsRequestSchema,
  type CallToolRequest,
  type CallToolResult,
  type RequestHandlerExtra,
  type ServerNotification,
  type ServerRequest,
  type Tool as McpTool,
} from "./sdk.ts";

type Extra = RequestHandlerExtra<ServerRequest, ServerNotification>;

const PROGRESS_EVERY_MS = 10_000;

const INSTRUCTIONS = `Reads run at once. Other calls may wait for a person to approve them in Slack, and you cannot approve them yourself. A result that begins "Pending, not run" is no success: tell the user, and use ${WAIT_TOOL}.`;

const WAIT: McpTool = {
  name: WAIT_TOOL,
  description:
    "Waits for a call that was pending or still running, and returns its result. It starts nothing.",
  inputSchema: {
    type: "object",
    properties: { id: { type: "string", description: "The id that the pending result gave" } },
    required: ["id"],
  },
  annotations: { readOnlyHint: true },
};

/** An agent's tools, behind the gate, for any MCP client. */
export class Gateway {
  readonly #deps: GatewayDeps;
  readonly #calls: GatewayCalls;

  constructor(deps: GatewayDeps) {
    this.#deps = deps;
    this.#calls = new GatewayCalls(deps);
  }

  async answer(incoming: AuthenticatedRequest): Promise<void> {
    const cancelled = CancelledNotificationSchema.safeParse(incoming.body).data;
    if (cancelled)
      await this.#calls.markCancelled(incoming.caller, requestKey(incoming, cancelled.params.requestId));

    const server = toolServer("countersign", INSTRUCTIONS);
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: this.#list(incoming.caller) }));
    server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) =>
      this.#call(incoming, params, extra).catch((error: unknown) =>
        failure(messageForClient(error, this.#deps.logger)),
      ),
    );
    await answerMcp(server, incoming);
  }

  /** No tool has an output schema, which a pending result would break. */
  #list({ toolsets }: Client): McpTool[] {
    const { catalogue, secrets } = this.#deps;
    const tools = [...byPortableName(catalogue.list(toolsets))].map(([name, tool]): McpTool => ({
      name,
      title: tool.name,
      description: tool.description || tool.name,
      inputSchema: { ...tool.schema, type: "object" },
      annotations: { readOnlyHint: tool.readOnly },
    }));
    return [...mapText(tools, secrets.maskConfiguredSecrets), WAIT];
  }

  async #call(
    incoming: AuthenticatedRequest,
    params: CallToolRequest["params"],
    extra: Extra,
  ): Promise<CallToolResult> {
    const { engine, store, logger } = this.#deps;
    const { caller: client, response } = incoming;
    const since = Date.now();
    const id = await this.#idOf(client, params);
    const report = progressReporter(extra);

    let run: Run | undefined;
    for await (const thread of follow(engine, threadOf(client, id), { ...extra, ms: client.wait })) {
      [run] = thread.runs.values();
      const end = callEndOf(thread, since);
      if (!end) {
        report(waitingReason(run));
        continue;
      }
      const [result, collect] = await Promise.all([
        resultOf(store, end),
        this.#calls.collector(client, id, requestKey(incoming, extra.requestId)),
      ]);
      const warn = (error: unknown): void =>
        logger.warn({ cause: messageOf(error) }, "could not mark a result as collected");
      if (!extra.signal.aborted) response.once("finish", () => void collect().catch(warn));
      return result;
    }
    return stillOpen(id, run);
  }

  async #idOf(client: Client, { name, arguments: args = {} }: CallToolRequest["params"]): Promise<string> {
    if (name !== WAIT_TOOL) {
      const tool = byPortableName(this.#deps.catalogue.list(client.toolsets)).get(name);
      // The gate refuses a tool that is unknown or down, says which, and puts that in the audit.
      return this.#calls.begin(client, tool?.name ?? clip(name, 200).replace("__", "."), args as JsonObject);
    }
    const id = typeof args.id === "string" ? args.id.trim().toLowerCase() : "";
    if (await this.#calls.exists(client, id)) return id;
    throw new Problem(
      "no_such_call",
      "This client has no call with that `id`. Give the one in the pending result.",
    );
  }
}

function requestKey({ request }: AuthenticatedRequest, id: unknown): string {
  return digest([request.headers[SESSION_HEADER], id]);
}

/** Says what a call waits for, when that changes and now and then, if the client asked for progress. */
function progressReporter({ _meta, sendNotification }: Extra): (message: string | undefined) => void {
  const progressToken = _meta?.progressToken;
  let last = { message: undefined as string | undefined, at: Date.now(), progress: 0 };
  return (message) => {
    if (progressToken === undefined) return;
    if (message === last.message && Date.now() - last.at < PROGRESS_EVERY_MS) return;
    last = { message, at: Date.now(), progress: last.progress + 1 };
    const params = { progressToken, progress: last.progress, message: message ?? "Running." };
    sendNotification({ method: "notifications/progress", params }).catch(() => {});
  };
}
