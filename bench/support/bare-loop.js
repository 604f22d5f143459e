// The least that does the job on the same SDKs. It stores nothing and checks nothing: a restart loses every thread.
import { GoogleGenAI } from "@google/genai";
import { app, callTool, postCard, serve, tools } from "./slack-and-tools.js";

const ai = new GoogleGenAI({
  apiKey: process.env.GOOGLE_API_KEY,
  httpOptions: { baseUrl: process.env.GOOGLE_GEMINI_BASE_URL },
});
const functionDeclarations = tools.map(({ name, description, inputSchema }) => ({
  name: `bench__${name}`,
  description,
  parametersJsonSchema: inputSchema,
}));
const threads = new Map();

async function run(channel, thread_ts, approved) {
  const contents = threads.get(thread_ts);
  for (;;) {
    const { role, parts: last } = contents.at(-1);
    const call = last.find((part) => part.functionCall)?.functionCall;
    if (role === "model" && !call)
      return app.client.chat.postMessage({ channel, thread_ts, text: last[0].text });
    if (call?.name === "bench__write" && !approved) return postCard(channel, thread_ts, call.id);
    if (call) {
      const response = { output: await callTool(call.name.replace("bench__", ""), call.args) };
      contents.push({
        role: "user",
        parts: [{ functionResponse: { id: call.id, name: call.name, response } }],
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

await serve({
  onMention(channel, thread, text, isNew) {
    if (isNew) threads.set(thread, []);
    threads.get(thread).push({ role: "user", parts: [{ text }] });
    return run(channel, thread, false);
  },
  onApprove: (channel, thread) => run(channel, thread, true),
});
