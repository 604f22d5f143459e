import { PROMPT_TOOL } from "../../adapters/mcp/built-in-tools.ts";
import { Problem } from "../../core/errors.ts";
import { privateError, type Agent, type Command, type PlanContext } from "../../core/planner.ts";
import type { Call, Step } from "../../core/thread.ts";
import { neededParameters, type Tool } from "../../core/tools.ts";
import { withFirstWordPlain } from "../../core/typed-text.ts";
import { clip, codeBlock, didYouMean } from "../../core/words.ts";
import { AGENT } from "../../planners/agent/memo.ts";
import { parseArguments } from "../../planners/command/parse-call.ts";
import { usageOf } from "../../planners/command/usage.ts";
import type { Uses } from "../dependencies.ts";
import type { Feature } from "../feature.ts";

type Deps = Uses<"catalogue" | "engine" | "models"> & {
  settings: { toolsets: Record<string, { prompts: readonly string[] }> };
};

/** A prompt, described like a tool. Its name is `toolset.prompt`. */
type Offered = Pick<Tool, "name" | "toolset" | "description" | "schema">;

/** The typed commands that list servers' prompts, and put one to the agent. */
export function promptsFeature(deps: Deps): Feature {
  const list = async (context: PlanContext): Promise<Step> => {
    const lines = (await offeredTo(deps, context)).map(
      (each) => `- \`prompt ${usageOf(each)}\` ${clip(each.description, 200)}`,
    );
    return { text: lines.join("\n") || "There are no prompts here.", private: true };
  };
  const isListedFor = ({ toolsets }: Agent): boolean =>
    toolsets.some((name) => deps.settings.toolsets[name]?.prompts.length);
  const commands: Command[] = [
    {
      name: "prompts",
      usage: "prompts",
      group: "Tools",
      summary: "lists the prompts that the toolsets offer",
      isListedFor,
      next: (_rest, context) => list(context),
    },
    {
      name: "prompt",
      usage: "prompt TOOLSET.NAME key=value …",
      example: async (context) => {
        const simple = (await offeredTo(deps, context)).find((each) => neededParameters(each).length === 0);
        return simple ? `prompt ${simple.name}` : "prompt";
      },
      group: "Tools",
      summary: "asks the agent with one of them; alone, it lists them",
      isListedFor,
      tidy: withFirstWordPlain,
      takes: (rest) => /^(?:$|`?[\w-]+\.\S)/.test(rest),
      async next(rest, context) {
        const call = context.run.steps[0]?.calls[0];
        if (call) return askAgent(deps, call, context);
        return rest === "" ? list(context) : fetchPrompt(await offeredTo(deps, context), rest, context);
      },
    },
  ];
  return { commands };
}

async function offeredTo({ catalogue }: Deps, { agent, run }: PlanContext): Promise<Offered[]> {
  const lists = agent.toolsets.map(async (toolset) =>
    (await catalogue.prompts(toolset, run.request.requester)).map(
      ({ name, description = "", arguments: takes = [] }) => {
        const properties = Object.fromEntries(takes.map((each) => [each.name, { type: "string" }]));
        const required = takes.filter((each) => each.required).map((each) => each.name);
        return { name: `${toolset}.${name}`, toolset, description, schema: { properties, required } };
      },
    ),
  );
  return (await Promise.all(lists)).flat();
}

async function fetchPrompt(
  offered: Offered[],
  rest: string,
  { agent, whereElse }: PlanContext,
): Promise<Step> {
  const typed = rest.replace(/^`([^`]+)`/, "$1");
  // A prompt's name may hold spaces.
  const prompt = offered
    .toSorted((a, b) => b.name.length - a.name.length)
    .find(({ name }) => `${typed.toLowerCase().replace(/\s/g, " ")} `.startsWith(`${name.toLowerCase()} `));
  if (!prompt) {
    const word = clip(typed.split(/\s/, 1)[0] ?? "", 80);
    const [toolset = ""] = word.toLowerCase().split(".", 1);
    const hasToolset = ({ toolsets }: Agent): boolean => toolsets.includes(toolset);
    const elsewhere = !hasToolset(agent) && (await whereElse(hasToolset));
    if (elsewhere) return privateError(`The toolset \`${toolset}\` is not here.${elsewhere}`);
    return privateError(
      `There is no prompt \`${word}\` here.${didYouMean(word, offered)} Say \`prompts\` to list them.`,
    );
  }
  try {
    const given = parseArguments(prompt, typed.slice(prompt.name.length));
    const args = { name: prompt.name.slice(prompt.toolset.length + 1), arguments: given };
    return { calls: [{ tool: `${prompt.toolset}.${PROMPT_TOOL}`, args }] };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return privateError(`${error.message}\n\nUsage: \`prompt ${usageOf(prompt)}\``);
  }
}

/** A server wrote the text, so it is not trusted: the model gets it as a quote, and it is never read as a command. */
async function askAgent({ engine, models }: Deps, call: Call, { run, agent }: PlanContext): Promise<Step> {
  const { status, text = "", files } = call.outcome ?? {};
  const shown = codeBlock(clip(text, 3000));
  if (status !== "done") return { text: `The prompt could not be had:\n${shown}`, failed: true };
  if (!models.has(agent.name) || run.request.requester.kind !== "person")
    return { text: `The prompt reads:\n${shown}`, files };

  const { id, thread, requester, place, at, text: typed } = run.request;
  await engine.submit({
    id: `${id}:prompt`,
    thread,
    requester,
    place,
    at,
    agent: agent.name,
    planner: AGENT,
    text: `I chose a prompt with \`${typed}\`. Its text is quoted from ${call.tool}. Do what it asks.`,
    quoted: [{ id: call.id, author: call.tool, trusted: false, text }],
  });
  return { text: `Asking with this prompt:\n${shown}`, files };
}
