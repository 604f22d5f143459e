// Google's ADK behind Bolt, at its best: SQLite sessions in WAL mode, and a warm MCP client behind function tools.
import { promisify } from "node:util";
import {
  DatabaseSessionService,
  FunctionTool,
  Gemini,
  LlmAgent,
  LogLevel,
  Runner,
  setLogLevel,
  StreamingMode,
} from "@google/adk";
import sqlite3 from "sqlite3";
import { app, callTool, postCard, serve, tools } from "../support/slack-and-tools.js";

setLogLevel(LogLevel.ERROR);
const database = new sqlite3.Database("sessions.db");
await promisify(database.exec.bind(database))("PRAGMA journal_mode = WAL");
database.close();

const [appName, userId] = ["bench", "team"];
const sessionService = new DatabaseSessionService("sqlite://sessions.db");
// The first session also creates rows that all share, which sessions made side by side would race for.
await sessionService.createSession({ appName, userId });
const agent = new LlmAgent({
  name: "helper",
  instruction: "Help.",
  model: new Gemini({ model: "gemini-flash-latest", apiKey: process.env.GOOGLE_API_KEY, vertexai: false }),
  tools: tools.map(
    ({ name, description }) =>
      new FunctionTool({
        name: `bench__${name}`,
        description,
        parameters: { type: "OBJECT", properties: { key: { type: "STRING" } }, required: ["key"] },
        requireConfirmation: name === "write",
        execute: async (args) => ({ output: await callTool(name, args) }),
      }),
  ),
});
const runner = new Runner({ appName, agent, sessionService });

async function run(channel, sessionId, part) {
  const newMessage = { role: "user", parts: [part] };
  let [text, confirmation] = [];
  for await (const event of runner.runAsync({
    userId,
    sessionId,
    newMessage,
    runConfig: { streamingMode: StreamingMode.SSE },
  })) {
    if (event.errorMessage) console.error(event.errorMessage);
    for (const { text: words, functionCall } of event.partial ? [] : (event.content?.parts ?? [])) {
      text = words ?? text;
      if (functionCall?.name === "adk_request_confirmation") confirmation = functionCall.id;
    }
  }
  await (confirmation
    ? postCard(channel, sessionId, confirmation)
    : app.client.chat.postMessage({ channel, thread_ts: sessionId, text }));
}

await serve({
  async onMention(channel, sessionId, text, isNew) {
    if (isNew) await sessionService.createSession({ appName, userId, sessionId });
    await run(channel, sessionId, { text });
  },
  onApprove: (channel, sessionId, id) =>
    run(channel, sessionId, {
      functionResponse: { id, name: "adk_request_confirmation", response: { confirmed: true } },
    }),
});
