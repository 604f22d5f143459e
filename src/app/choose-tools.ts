import { z } from "zod";
import { CHECK_METHOD } from "../core/tools.ts";
import { toolServer } from "../doors/gateway/stateless.ts";
import {
  CallToolRequestSchema,
  CallToolResultSchema,
  Client,
  ErrorCode,
  InMemoryTransport,
  ListToolsRequestSchema,
  McpError,
  type Progress,
  type Server,
  type Tool,
  type Transport,
} from "../doors/gateway/sdk.ts";

/** The client has its own time-out, and its leaving cancels the call. */
const LONGEST_CALL_MS = 3_600_000;

const checkRequest = z.object({
  method: z.literal(CHECK_METHOD),
  params: z.looseObject({ name: z.string() }),
});

export interface ChosenTools {
  served: string[];
  withheld: string[];
  /** Makes a server for one client or request. */
  proxy(): Server;
}

/**
 * Puts a proxy in front of a server, through which only the chosen tools can be listed or called. They are chosen
 * once, so a tool that appears later is not served. One connection serves all, since a module may export one server.
 */
export async function chooseTools(
  server: { connect(transport: Transport): Promise<void> },
  isChosen: (tool: Tool) => boolean,
): Promise<ChosenTools> {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const inner = new Client({ name: "countersign", version: "1.0.0" });
  await server.connect(far);
  await inner.connect(near);

  const all: Tool[] = [];
  let cursor: string | undefined;
  do {
    const page = await inner.listTools({ cursor });
    all.push(...page.tools);
    cursor = page.nextCursor;
  } while (cursor);
  const tools = all.filter(isChosen);
  const served = tools.map(({ name }) => name);

  function proxy(): Server {
    const outer = toolServer(inner.getServerVersion()?.name ?? "countersign", inner.getInstructions());
    outer.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
    outer.setRequestHandler(CallToolRequestSchema, (request, { _meta, signal, sendNotification }) => {
      if (!served.includes(request.params.name))
        throw new McpError(
          ErrorCode.InvalidParams,
          `No such tool is served. These are: ${served.join(", ")}.`,
        );
      const progressToken = _meta?.progressToken;
      const onprogress = (progress: Progress): void => {
        if (progressToken === undefined) return;
        sendNotification({ method: "notifications/progress", params: { ...progress, progressToken } }).catch(
          () => {},
        );
      };
      return inner.request(request, CallToolResultSchema, { signal, timeout: LONGEST_CALL_MS, onprogress });
    });
    if (inner.getServerCapabilities()?.experimental?.[CHECK_METHOD]) {
      outer.registerCapabilities({ experimental: { [CHECK_METHOD]: {} } });
      outer.setRequestHandler(checkRequest, (request, { signal }) =>
        served.includes(request.params.name) ? inner.request(request, z.looseObject({}), { signal }) : {},
      );
    }
    return outer;
  }
  return { served, withheld: all.map(({ name }) => name).filter((name) => !served.includes(name)), proxy };
}
