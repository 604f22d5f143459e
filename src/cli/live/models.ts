import type { Config } from "../../app/config/load.ts";
import { openModels } from "../../app/models.ts";
import { Problem } from "../../core/errors.ts";
import type { FileContent } from "../../core/files.ts";
import { tokensIn, type Declaration, type Model, type ModelTurn, type Turn } from "../../core/model.ts";
import type { Toolbox } from "../../core/tools.ts";
import { clip, count } from "../../core/words.ts";
import { declare, type Declarations } from "../../planners/agent/declarations.ts";
import { generate } from "../../planners/agent/generate.ts";
import { probePrompt } from "../../planners/agent/probe.ts";
import { FILE_TOOLS } from "../../planners/agent/thread-files.ts";
import { ToolOffer } from "../../planners/agent/tool-offer.ts";
import type { Checks } from "./checks.ts";
import { newCodeWord, samplePdf, samplePng } from "./samples.ts";

/** In tokens: what a thread reaches on a local model before it is summarised. More would only cost more. */
const LONG_PROMPT = 24_000;
const FILLER = "This line is here only to make the conversation long.\n".repeat(75);

const SYSTEM = "This is a test of your connection. Do as you are asked, and answer briefly.";
const QUESTION = "What is the code word? Answer with it alone.";

/** The only tool whose call is answered. No call that the model makes here reaches a server. */
const HARMLESS_TOOL: Declaration = {
  name: "get_code_word",
  description: "Gives the code word of a test.",
  schema: { type: "object", properties: { test: { type: "string" } }, required: ["test"] },
};

/** Asks each model and each fallback on its own, with none of the repairs that would hide a refusal. */
export async function checkModels(checks: Checks, config: Config, toolbox: Toolbox): Promise<void> {
  const { settings, secrets } = config;
  const models = await openModels(config);
  if (models.size === 0) return checks.skip(["models"], "because no model key is set");
  const read = new Set<string>();
  const running = Object.entries(settings.agents).flatMap(([agent, { toolsets, model: own }], index) => {
    const first = models.get(agent);
    const { search_tools_above: above, summarise_after: after = LONG_PROMPT } = own ?? settings.model;
    const offers = offersOf(declare(toolbox.list(toolsets), secrets.maskSecretsAndTokens), above);
    return [first, first?.fallback].flatMap((model, isFallback) => {
      if (!model) return [];
      const name = `${model.name}${isFallback ? " (fallback)" : ""}`;
      const key = `${own ? agent : ""} ${name}`;
      const isNew = !read.has(key);
      read.add(key);
      return [
        checkTools(checks, models.size > 1 ? `${name}, agent ${index + 1}` : name, model, offers),
        ...(isNew ? [checkReading(checks, name, model, Math.min(after, LONG_PROMPT))] : []),
      ];
    });
  });
  await Promise.all(running);
}

/** The lists that the model would be offered. With many tools it searches, and gets a few of them at a time. */
function offersOf(all: Declarations, searchAbove: number): Declaration[][] {
  const offers: Declaration[][] = [];
  let left = [...all.keys()];
  do {
    const { declarations } = new ToolOffer(searchAbove).choose(all, left);
    offers.push(declarations);
    left = left.filter((name) => !declarations.some((each) => each.name === name));
  } while (left.length > 0);
  return offers;
}

async function ask(
  model: Model,
  turns: Turn[],
  tools: Declaration[],
  signal: AbortSignal,
): Promise<ModelTurn> {
  return (await generate(model, { system: SYSTEM, turns, tools, textOnly: false }, signal, () => {})).turn;
}

function expectWord({ text }: ModelTurn, word: string, fix: string): string {
  const letters = (some: string): string => some.toLowerCase().replace(/[^a-z\d]/g, "");
  if (letters(text).includes(letters(word))) return "it read the code word";
  throw new Problem("wrong_word", `it answered ${JSON.stringify(clip(text, 200))}, not ${word}.\n${fix}`);
}

async function checkTools(
  checks: Checks,
  name: string,
  model: Model,
  offers: Declaration[][],
): Promise<void> {
  const [first = [], ...others] = offers;
  const tools = [...first, ...FILE_TOOLS, HARMLESS_TOOL];
  const turns: Turn[] = [
    { role: "user", text: `Call ${HARMLESS_TOOL.name} for the test "live". ${QUESTION}` },
  ];
  const fix = "Choose a model, and a server, that can call tools.";
  let calls: ModelTurn["calls"] = [];
  const called = await checks.run(
    `${name}, tool call`,
    async (signal) => {
      for (const offer of others) await generate(model, probePrompt(offer), signal, () => {});
      const turn = await ask(model, turns, tools, signal);
      turns.push(turn);
      calls = turn.calls;
      if (!calls.some((call) => call.name === HARMLESS_TOOL.name))
        throw new Problem("no_call", `it did not make the call that it was asked for. ${fix}`);
      return `it accepted ${count(new Set(offers.flat()).size, "tool")}, and made a harmless call`;
    },
    "If the provider names a tool, take that one off its toolset's `tools`.",
  );
  if (!called) return checks.skip([`${name}, tool result`], "because it made no call");
  await checks.run(`${name}, tool result`, async (signal) => {
    const word = newCodeWord();
    const results = calls.map((call) => {
      const ok = call.name === HARMLESS_TOOL.name;
      return { call, ok, text: ok ? `The code word is ${word}` : "This is a test, so that was not run." };
    });
    return expectWord(await ask(model, [...turns, { role: "results", results }], tools, signal), word, fix);
  });
}

async function checkReading(checks: Checks, name: string, model: Model, tokens: number): Promise<void> {
  function reads(what: string, fix: string, turnsWith: (word: string) => Promise<Turn[]>): Promise<boolean> {
    const word = newCodeWord();
    return checks.run(
      `${name}, ${what}`,
      async (signal) => expectWord(await ask(model, await turnsWith(word), [], signal), word, fix),
      fix,
    );
  }
  const attaching = ({ name: file, mimeType, data }: FileContent): Turn[] => [
    { role: "user", text: QUESTION, media: [{ name: file, mimeType, base64: data.toString("base64") }] },
  ];
  // In many turns, because a server with a short context drops the oldest without a word.
  const exchange = (text: string): Turn[] => [
    { role: "user", text },
    { role: "model", text: "Noted.", calls: [] },
  ];
  const noFiles = "If people will attach such files, choose a model that reads them.";
  await Promise.all([
    reads("image", noFiles, async (word) => attaching(await samplePng(word))),
    reads("PDF", noFiles, async (word) => attaching(samplePdf(word))),
    reads("long prompt", "Raise the server's context length, or lower `summarise_after`.", async (word) => [
      ...exchange(`The code word is ${word}`),
      ...Array.from({ length: Math.floor(tokens / tokensIn(FILLER)) }, () => exchange(FILLER)).flat(),
      { role: "user", text: QUESTION },
    ]),
  ]);
}
