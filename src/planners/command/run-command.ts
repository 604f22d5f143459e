import { Problem } from "../../core/errors.ts";
import type { Command, PlanContext } from "../../core/planner.ts";
import type { Call, Step } from "../../core/thread.ts";
import { parametersOf, type Tool } from "../../core/tools.ts";
import { clip, codeBlock, count } from "../../core/words.ts";
import { parseAssignments } from "./assignments.ts";
import { argumentsFor, findTool, usageOf } from "./parse-call.ts";

const USAGE = "run TOOLSET.TOOL key=value …";

export const runCommand: Command = {
  name: "run",
  usage: USAGE,
  summary: "calls a tool, through the same approvals as the agent",

  // "Run the tests for checkout" is for the model.
  takes: (rest) =>
    /^(?:$|[\w-]+\.[\w./-]+(?:\s*$|\s+[^=]*=)|[\w-]+_[\w-]+\s*$|\S+\s+[\w-]+=)/.test(
      rest.replace(/^`([^`\s]+)`/, "$1"),
    ),

  next(rest, context) {
    const call = context.run.steps[0]?.calls[0];
    return call ? report(call, context.tools) : begin(rest, context);
  },
};

function begin(rest: string, { tools, toolsets }: PlanContext): Step {
  const [word = ""] = rest.split(/\s/, 1);
  const name = word.replace(/^`(.+)`$/, "$1");
  const down = toolsets.find(
    (toolset) => toolset.problem && name.toLowerCase().startsWith(`${toolset.name.toLowerCase()}.`),
  );
  let tool: Tool | undefined;
  try {
    if (name === "") throw new Problem("no_tool", "Name a tool. Say `tools` to list them.");
    tool = findTool(tools, name);
    const args = argumentsFor(tool, parseAssignments(rest.slice(word.length)));
    const missing = parametersOf(tool).find(
      ({ name, required, schema }) => required && !(name in args) && schema.default === undefined,
    );
    if (missing) throw new Problem("missing_argument", `\`${missing.name}\` is missing.`);
    return { calls: [{ tool: tool.name, args }] };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    if (down && !tool)
      return {
        text: `The toolset \`${down.name}\` is down:\n${codeBlock(down.problem ?? "")}`,
        failed: true,
      };
    return {
      text: `${error.message}\n\nUsage: \`${tool ? `run ${usageOf(tool)}` : USAGE}\``,
      private: true,
      failed: true,
    };
  }
}

function report({ tool, outcome, approval }: Call, tools: readonly Tool[]): Step {
  const { status, text, whole } = outcome ?? { status: "failed", text: "" };
  if (status === "refused") {
    const known = !approval && text.includes("are not valid") && tools.find(({ name }) => name === tool);
    return {
      text: `\`${tool}\` did not run. ${text}${known ? `\n\nUsage: \`run ${usageOf(known)}\`` : ""}`,
      failed: true,
    };
  }
  // The engine has told the thread already.
  if (status === "unknown") return { failed: true };
  if (status === "failed")
    return { text: `\`${tool}\` failed:\n${codeBlock(clip(text, 3000))}`, failed: true };
  if (!whole)
    return { text: text.trim() === "" ? `\`${tool}\` is done, and returned nothing.` : codeBlock(text) };
  return {
    text: `${codeBlock(clip(text, 2000))}\nThe whole result, ${count(whole.length, "character")}, is in the file.`,
    files: [{ name: `${tool}.txt`, mimeType: "text/plain", key: whole.key, bytes: whole.length }],
  };
}
