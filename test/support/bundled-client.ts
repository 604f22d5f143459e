import { expect, onTestFinished } from "vitest";
import type { BundledServer, Host } from "../../src/servers/bundled.ts";
import { openBundled } from "./open-bundled.ts";
import { openStorage } from "./storage.ts";

/** The `_meta` of a call that Alice asked for and Bob approved. */
export const approved = (callId: string) => ({
  "countersign/call_id": callId,
  "countersign/requester": { kind: "person", id: "U0ALICE" },
  "countersign/approvers": ["U0BOB"],
});

/** Connects a real MCP client to a bundled server, until the current test ends. */
export async function connectBundled(
  server: BundledServer<any>,
  settings: unknown = {},
  host: Partial<Host> = {},
) {
  let storage: ReturnType<typeof openStorage> | undefined;
  const client = await openBundled(server, settings, { storage: () => (storage ??= openStorage()), ...host });
  onTestFinished(() => client.close());

  async function call(name: string, args = {}, _meta?: Record<string, unknown>) {
    const result: any = await client.callTool({ name, arguments: args, _meta });
    return {
      text: result.content[0].text as string,
      data: result.structuredContent,
      isError: result.isError === true,
      outcome: result["_meta"]?.["countersign/outcome"],
    };
  }

  return {
    call,
    tools: async () => (await client.listTools()).tools,
    /** The structured content of a call that must succeed. */
    data: async (...request: Parameters<typeof call>) => {
      const result = await call(...request);
      expect(result.isError, result.text).toBe(false);
      return result.data;
    },
    /** The message of a call that must fail, with a known outcome. */
    error: async (...request: Parameters<typeof call>) => {
      const result = await call(...request);
      expect(result, result.text).toMatchObject({ isError: true, outcome: undefined });
      return result.text;
    },
  };
}
