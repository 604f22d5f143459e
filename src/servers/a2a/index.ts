import { hash } from "node:crypto";
import { z } from "zod";
import type { BundledServer } from "../bundled.ts";
import { readCall } from "../call.ts";
import { failure } from "../define-tool.ts";
import { Conversation, waiting } from "./conversation.ts";
import { connectToAgent, NotStarted, type RemoteAgent } from "./remote-agent.ts";
import { CallToolRequestSchema, ListToolsRequestSchema, McpServer } from "../sdk.ts";

const settings = z.strictObject({ url: z.url() });

const input = z.strictObject({
  message: z
    .string()
    .min(1)
    .max(100_000)
    .describe("The request, in plain words, with all that it needs to know"),
});

const meta = z.object({
  "countersign/thread": z.string().optional(),
  "countersign/resumed": z
    .object({ state: waiting, answer: z.object({ action: z.string() }).optional() })
    .optional(),
});

/** A remote A2A agent as one tool, `ask`. Its card is read when the tools are listed, so a failure shows as "down". */
export default {
  settings,
  open:
    ({ url }, host) =>
    () => {
      const mcp = new McpServer(
        { name: "countersign-a2a", version: "1.0.0" },
        { capabilities: { tools: {} } },
      );
      let agent: RemoteAgent | undefined;
      const readCard = async (): Promise<RemoteAgent> =>
        (agent = await connectToAgent(url, host.fetch ?? fetch));

      mcp.server.setRequestHandler(ListToolsRequestSchema, async () => {
        const inputSchema = z.toJSONSchema(input) as { type: "object" };
        return { tools: [{ name: "ask", description: (await readCard()).description, inputSchema }] };
      });
      mcp.server.setRequestHandler(CallToolRequestSchema, async ({ params }, { _meta, signal }) => {
        try {
          const call = readCall(_meta, signal);
          const { "countersign/thread": thread = call.id, "countersign/resumed": resumed } = meta.parse(
            _meta ?? {},
          );
          const { client } = agent ?? (await readCard());
          const conversation = new Conversation(
            client,
            await host.storage(),
            hash("sha256", `${url} ${thread}`),
          );
          if (!resumed) return await conversation.ask(input.parse(params.arguments).message, call);
          return await (resumed.answer?.action === "cancel"
            ? conversation.cancel(resumed.state)
            : conversation.poll(resumed.state));
        } catch (error) {
          const challenged = error instanceof NotStarted && error.challenged;
          return { ...failure(error), ...(challenged && { _meta: { "countersign/challenged": true } }) };
        }
      });
      return mcp;
    },
} satisfies BundledServer<z.output<typeof settings>>;
