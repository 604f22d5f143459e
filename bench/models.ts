import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { GoogleGenAI } from "@google/genai";
import { contentOf } from "../src/adapters/gemini/contents.ts";
import { geminiModel } from "../src/adapters/gemini/gemini.ts";
import type { Prompt, Turn } from "../src/core/model.ts";
import { declare } from "../src/planners/agent/declarations.ts";
import { serveTools } from "../test/support/listed-tools.ts";
import { median, ms, range, sideBySide, timed, type Row } from "./support/measure.ts";
import { openStage, type Stage } from "./support/stage.ts";

const SAMPLES = 150;
const REAL = new URL("../../shared/data/mcp-tools/", import.meta.url);

export async function run(): Promise<Row[]> {
  const { tools, kind } = manyTools();
  return [...(await wholeTurns(tools, kind)), ...(await modelCalls(tools, kind))];
}

/** The tools of real servers if a copy is at hand, or else as many made-up ones of about their size. */
function manyTools(): { tools: any[]; kind: string } {
  if (existsSync(REAL)) {
    const files = readdirSync(REAL).filter((file) => file.endsWith(".json"));
    const tools = files.flatMap((file, server) =>
      JSON.parse(readFileSync(new URL(file, REAL), "utf8")).tools.map((tool) => ({
        ...tool,
        name: `s${server}_${tool.name}`,
      })),
    );
    return { tools, kind: `${tools.length} real tools` };
  }
  const argument = { type: "string", description: "What this argument is for. ".repeat(4) };
  const inputSchema = {
    type: "object",
    properties: Object.fromEntries("abcdef".split("").map((name) => [name, argument])),
  };
  const description = "What this tool does. ".repeat(20);
  const tools = range(320, (index) => ({
    name: `tool_${index}`,
    description,
    inputSchema,
  }));
  return { tools, kind: "320 made-up tools" };
}

/** From a Slack message to its answer, through the whole bot. */
async function wholeTurns(tools: any[], kind: string): Promise<Row[]> {
  const server = await serveTools(tools);
  const config = {
    toolsets: { many: server.toolset },
    agents: { helper: { instruction: "Help.", toolsets: ["many"], channels: ["*"] } },
  };
  const [few, many] = await Promise.all([openStage("Countersign"), openStage("Countersign", { config })]);
  // Growing a long thread on each also warms both up alike.
  const [long] = await Promise.all([few, many].map(grow));
  const [plain, crowded] = (
    await sideBySide([few, many], SAMPLES, async (stage) => (await stage.turn("reply")).ms)
  ).map(median);
  const [first, late] = (
    await sideBySide([undefined, long], 60, async (thread) => (await few.turn("reply", thread)).ms)
  ).map(median);
  await Promise.all([few.close(), many.close()]);
  server.close();
  return [
    {
      measure: `A turn with 2 tools; with ${kind} behind the search tool`,
      value: `${ms(plain)}; ${ms(crowded)}`,
      target: "under 2 ms more",
      met: crowded - plain < 2,
    },
    {
      measure: "Turn 1; turns 200 to 260",
      value: `${ms(first)}; ${ms(late)}`,
      target: "at most twice turn 1",
      met: late <= 2 * first,
    },
  ];
}

async function grow(stage: Stage): Promise<string> {
  const { thread } = await stage.turn("reply");
  for (let turn = 2; turn < 200; turn++) await stage.turn("reply", thread);
  return thread;
}

/** One call of a model that reads nothing and answers at once, so that only the caller's work counts. */
async function modelCalls(tools: any[], kind: string): Promise<Row[]> {
  const event = {
    candidates: [{ content: { role: "model", parts: [{ text: "Done." }] }, finishReason: "STOP" }],
  };
  const server = createServer((request, response) =>
    request.resume().on("end", () => response.end(`data: ${JSON.stringify(event)}\r\n\r\n`)),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const [name, apiKey, baseUrl] = [
    "gemini-4-hydrogen",
    "dummy",
    `http://127.0.0.1:${(server.address() as any).port}`,
  ];
  const ours = geminiModel({ name, access: { vertexai: false, apiKey }, baseUrl, timeout: 60_000 });
  const sdk = new GoogleGenAI({ vertexai: false, apiKey, httpOptions: { baseUrl } });

  async function compare(prompt: Prompt): Promise<number[]> {
    const contents = prompt.turns.map((turn) => contentOf(turn, name));
    const functionDeclarations = prompt.tools.map(({ schema, ...rest }) => ({
      ...rest,
      parametersJsonSchema: schema,
    }));
    const config = { systemInstruction: prompt.system, tools: [{ functionDeclarations }] };
    const callers = [
      () => ours.generate(prompt, new AbortController().signal, () => {}),
      async () => {
        for await (const _event of await sdk.models.generateContentStream({ model: name, contents, config }));
      },
    ];
    const samples = await sideBySide(callers, SAMPLES, (caller) => timed(caller));
    return samples.map(median);
  }

  const listed = tools.map(({ name, description = "", inputSchema }) => ({
    name: `many.${name}`,
    toolset: "many",
    description,
    schema: inputSchema,
  }));
  const all = [...declare(listed as any, (text) => text).values()].map(({ full }) => full);
  const question = (): Turn => ({
    role: "user",
    text: "What is the state of checkout, and what changed today?",
  });
  const answer = (): Turn => ({
    role: "model",
    text: "It is healthy. One deploy went out at noon.",
    calls: [],
  });
  const short = { system: "Help.", turns: [question()], tools: all.slice(0, 2), textOnly: false };
  const history = range(199, () => [question(), answer()]).flat();
  const [base, declared, long] = [
    await compare(short),
    await compare({ ...short, tools: all }),
    await compare({ ...short, turns: [...history, question()] }),
  ];
  server.close().closeAllConnections();

  const both = ([own, bare]: number[]): string => `Countersign ${ms(own)}; the SDK alone ${ms(bare)}`;
  return [
    { measure: "A model call, 2 tools", value: both(base) },
    {
      measure: `A model call, ${kind} all declared`,
      value: both(declared),
      target: "under 2 ms more",
      met: declared[0] - base[0] < 2,
    },
    { measure: "A model call, turn 200", value: both(long) },
  ];
}
