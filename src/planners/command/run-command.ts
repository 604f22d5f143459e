import { Problem } from "../../core/errors.ts";
import { privateError, type Command, type PlanContext } from "../../core/planner.ts";
import type { Call, Run, Step } from "../../core/thread.ts";
import { parametersOf, type Tool } from "../../core/tools.ts";
import { withFirstWordPlain } from "../../core/typed-text.ts";
import { clip, codeBlock, count } from "../../core/words.ts";
import { offersFor, resultOf, toWholeExhibit } from "../../present/index.ts";
import { findTool, parseArguments } from "./parse-call.ts";
import { exampleOf, usageOf } from "./usage.ts";

const USAGE = "run TOOLSET.TOOL key=value …";

/** Marks a first step that only signs in, for a server that shows its tools to nobody else. */
const SIGNING_IN = "signing in";

export const runCommand: Command = {
  name: "run",
  usage: USAGE,
  example: ({ tools }) => {
    const reads = tools
      .filter(({ readOnly }) => readOnly)
      .toSorted((a, b) => parametersOf(a).length - parametersOf(b).length);
    return reads.map(exampleOf).find(Boolean);
  },
  group: "Tools",
  summary: "calls a tool, through the same approvals as the agent",

  tidy: withFirstWordPlain,
  // "Run the tests for checkout" is for the model.
  takes: (rest) => /^(?:$|[\w-]+\.[\w./-]+(?:!?$|\s+[^=]*=)|[\w-]+_[\w-]+\s*$|\S+\s+[\w-]+=)/.test(rest),

  next(rest, context) {
    const step = context.run.steps.at(-1);
    const call = step?.calls[0];
    const signedIn = step?.memo === SIGNING_IN && call?.outcome?.status === "done";
    return call && !signedIn ? report(call, context) : begin(rest, context);
  },
};

async function begin(rest: string, { run, tools, toolsets, whereElse }: PlanContext): Promise<Step> {
  const [word = ""] = rest.split(/\s/, 1);
  const name = word.replace(/[.!:,]$/, "");
  const toolset = toolsets.find((each) => name.toLowerCase().startsWith(`${each.name.toLowerCase()}.`));
  let tool: Tool | undefined;
  try {
    if (name === "") throw new Problem("no_tool", "Name a tool. Say `tools` to list them.");
    tool = findTool(tools, name);
    return { calls: [{ tool: tool.name, args: parseArguments(tool, rest.slice(word.length)) }] };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    if (toolset?.signIn && !tool && run.steps.length === 0)
      return { calls: [{ tool: toolset.signIn, args: {} }], memo: SIGNING_IN };
    if (toolset?.problem && !tool)
      return {
        text: `The toolset \`${toolset.name}\` is down:\n${codeBlock(toolset.problem)}`,
        failed: true,
      };
    const elsewhere =
      !tool &&
      !toolset &&
      name !== "" &&
      (await whereElse((_agent, theirs) => theirs.some((each) => isNamed(each, name))));
    if (elsewhere) return privateError(`There is no tool \`${clip(name, 80)}\` here.${elsewhere}`);
    return privateError(`${error.message}\n\nUsage: \`${tool ? `run ${usageOf(tool)}` : USAGE}\``);
  }
}

/** By its whole name, or without its toolset. */
function isNamed({ name }: Tool, typed: string): boolean {
  return `.${name.toLowerCase()}`.endsWith(`.${typed.toLowerCase()}`);
}

function report(call: Call, { run, tools }: PlanContext): Step {
  const { tool, outcome, approval } = call;
  const { status, text } = outcome ?? { status: "failed", text: "" };
  const known = !approval && text.includes("are not valid") && tools.find(({ name }) => name === tool);
  const usage = known ? `\n\nUsage: \`run ${usageOf(known)}\`` : "";
  if (status === "refused") return { text: `\`${tool}\` did not run. ${text}${usage}`, failed: true };
  // The engine has told the thread already.
  if (status === "unknown") return { failed: true };
  if (status === "failed")
    return { text: `\`${tool}\` failed:\n${codeBlock(clip(text, 3000))}${usage}`, failed: true };
  return showResult(run, call);
}

/** A result as an answer: its text, its table and chart if it has them, and the files that came with it. */
export function showResult(run: Run, call: Call): Step {
  const { text = "", whole, files } = call.outcome ?? {};
  const exhibit = toWholeExhibit(resultOf(call));
  const drawn = { files, ...(exhibit && { exhibits: [exhibit], offers: offersFor(run, call) }) };
  if (text.trim() === "")
    return { ...drawn, text: `\`${call.tool}\` is done${files ? "" : ", and returned nothing"}.` };
  if (!whole || exhibit?.replacesText) return { ...drawn, text: codeBlock(text) };
  return {
    ...drawn,
    text: `${codeBlock(clip(text, 2000))}\nThe whole result, ${count(whole.length, "character")}, is in the file.`,
    files: [
      { name: `${call.tool}.txt`, mimeType: "text/plain", key: whole.key, bytes: whole.length },
      ...(files ?? []),
    ],
  };
}
