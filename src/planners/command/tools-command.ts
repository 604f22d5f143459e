import type { Command } from "../../core/planner.ts";
import type { Tool } from "../../core/tools.ts";
import { clip, didYouMean } from "../../core/words.ts";
import { usageOf } from "./parse-call.ts";

export const toolsCommand: Command = {
  name: "tools",
  usage: "tools [NAME]",
  summary: "lists the tools that I have here, or those with NAME in their name",
  takes: (rest) => /^\S*$/.test(rest),

  next(rest, { tools, toolsets }) {
    const chosen = tools.filter(({ name }) => name.toLowerCase().includes(rest.toLowerCase()));
    const sections = toolsets.flatMap(({ name, problem }) => {
      const lines = chosen.filter(({ toolset }) => toolset === name).map(describe);
      const title = problem
        ? `**${name}** is down: ${clip(problem.split("\n", 1)[0] ?? "", 200)}`
        : `**${name}**`;
      return lines.length > 0 || problem ? [[title, ...lines].join("\n")] : [];
    });
    const none = rest
      ? `No tool here has \`${clip(rest, 60)}\` in its name.${didYouMean(
          rest,
          tools.map(({ name }) => name),
        )}`
      : "I have no tools here.";
    return { text: sections.join("\n\n") || none, private: true };
  },
};

function describe(tool: Tool): string {
  const [sentence = ""] = tool.description.trim().split(/(?<=\.)\s|\n/, 1);
  return `- \`${usageOf(tool)}\` (${tool.readOnly ? "read" : "**write**"}) ${clip(sentence, 120)}`;
}
