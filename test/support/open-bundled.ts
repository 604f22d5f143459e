import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import type { BundledServer, Host } from "../../src/servers/bundled.ts";

/** A real MCP client, connected to a bundled server in this process. */
export async function openBundled(server: BundledServer<any>, settings: unknown, host: Partial<Host>) {
  const makeServer = server.open(server.settings.parse(settings), {
    env: { PATH: process.env.PATH },
    directory: process.cwd(),
    storage: () => Promise.reject(new Error("This server must not use storage.")),
    ...host,
  });
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "test", version: "1.0.0" });
  await Promise.all([makeServer().connect(far), client.connect(near)]);
  return client;
}
