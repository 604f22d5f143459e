// The least that does the job on the same SDKs. It stores nothing and checks nothing: a restart loses every thread.
import { GoogleGenAI } from "@google/genai";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { App } from "@slack/bolt";

const {
  SLACK_BOT_TOKEN,
  SLACK_APP_TOKEN,
  SLACK_API_URL,
  GOOGLE_API_KEY,
  GOOGLE_GEMINI_BASE_URL,
  TOOL_SERVER,
} = process.env;

const mcp = new Client({ name: "bare", version: "1" });
await mcp.connect(new StdioClientTransport({ command: process.execPath, args: [TOOL_SERVER] }));
const functionDeclarations = (await mcp.listTools()).tools.map(({ name, description, inputSchema }) => ({
  name: `bench__${name}`,
  description,
  parametersJsonSchema: inputSchema,
}));
const ai = new GoogleGenAI({ apiKey: GOOGLE_API_KEY, httpOptions: { baseUrl: GOOGLE_GEMINI_BASE_URL } });
const app = new App({
  token: SLACK_BOT_TOKEN,
  appToken: SLACK_APP_TOKEN,
  socketMode: true,
  logLevel: "error",
  clientOptions: { slackApiUrl: SLACK_API_URL },
});
const threads = new Map();

async function run(channel, thread_ts, approved) {
  const contents = threads.get(thread_ts);
  for (;;) {
    const { role, parts: last } = contents.at(-1);
    const call = last.find((part) => part.functionCall)?.functionCall;
    if (role === "model" && !call)
      return app.client.chat.postMessage({ channel, thread_ts, text: last[0].text });
    if (call?.name === "bench__write" && !approved) {
      const button = { type: "button", action_id: "approve", text: { type: "plain_text", text: "Approve" } };
      return app.client.chat.postMessage({
        channel,
        thread_ts,
        text: "Approve?",
        blocks: [{ type: "actions", elements: [button] }],
      });
    }
    if (call) {
      const { content } = await mcp.callTool({
        name: call.name.replace("bench__", ""),
        arguments: call.args,
      });
      contents.push({
        role: "user",
        parts: [
          { functionResponse: { id: call.id, name: call.name, response: { output: content[0].text } } },
        ],
      });
    }
    const config = { systemInstruction: "Help.", tools: [{ functionDeclarations }] };
    const parts = [];
    for await (const chunk of await ai.models.generateContentStream({
      model: "gemini-flash-latest",
      contents,
      config,
    })) {
      parts.push(...(chunk.candidates[0].content?.parts ?? []));
    }
    contents.push({ role: "model", parts });
  }
}

app.event("app_mention", async ({ event: { channel, ts, thread_ts = ts, text } }) => {
  if (!threads.has(thread_ts)) threads.set(thread_ts, []);
  threads.get(thread_ts).push({ role: "user", parts: [{ text }] });
  await run(channel, thread_ts, false);
});
app.action("approve", async ({ ack, body }) => {
  await ack();
  await run(body.channel.id, body.container.thread_ts, true);
});
await app.start();
