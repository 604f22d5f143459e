import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const [value = "42", from = "km", to = "miles"] = process.argv.slice(2);

const client = new Client({ name: "example", version: "1.0.0" });
const args = [here("../../bin/countersign.js"), "mcp", "converter", "--config", here("countersign.yml")];
await client.connect(new StdioClientTransport({ command: process.execPath, args }));

const { tools } = await client.listTools();
console.log(`Tools: ${tools.map(({ name }) => name).join(", ")}`);
const { content } = await client.callTool({
  name: "convert_units",
  arguments: { value: Number(value), from, to },
});
console.log(content[0].text);
await client.close();
