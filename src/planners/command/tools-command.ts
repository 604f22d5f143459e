import type { Command } from "../../core/planner.ts";
import type { Tool } from "../../core/tools.ts";
import { clip, didYouMean } from "../../core/words.ts";
import { argumentLines, exampleOf, usageOf } from "./usage.ts";

/** A search that finds more gives only a line for each. */
const MOST_IN_DETAIL = 3;

export const toolsCommand: Command = {
  name: "tools",
  usage: "tools [NAME]",
  example: ({ tools: [first] }) => (first ? `tools ${first.name}` : "tools"),
  group: "Tools",
  summary: "lists my tools, or shows the arguments of one",
  takes: (rest) => /^\S*$/.test(rest),

  async next(typed, { tools, toolsets, whereElse }) {
    const rest = typed.replace(/\?$/, "").toLowerCase();
    const matches = ({ name }: Tool): boolean => name.toLowerCase().includes(rest);
    const chosen = tools.filter(matches);
    const inDetail = ({ name }: Tool): boolean =>
      rest !== "" && (chosen.length <= MOST_IN_DETAIL || `.${name.toLowerCase()}`.endsWith(`.${rest}`));
    const elsewhere =
      rest !== "" && chosen.length === 0 && (await whereElse((_agent, theirs) => theirs.some(matches)));
    if (elsewhere)
      return { text: `No tool here has \`${clip(rest, 60)}\` in its name.${elsewhere}`, private: true };
    const sections = toolsets.flatMap(({ name, problem }) => {
      const lines = chosen
        .filter(({ toolset }) => toolset === name)
        .map((tool) => describe(tool, inDetail(tool)));
      const title = problem
        ? `**${name}** is down: ${clip(problem.split("\n", 1)[0] ?? "", 200)}`
        : `**${name}**`;
      return lines.length > 0 || problem ? [[title, ...lines].join("\n")] : [];
    });
    const none = rest
      ? `No tool here has \`${clip(rest, 60)}\` in its name.${didYouMean(rest, tools)}`
      : "I have no tools here.";
    return { text: sections.join("\n\n") || none, private: true };
  },
};

function describe(tool: Tool, inDetail: boolean): string {
  const [sentence = ""] = tool.description.trim().split(/(?<=\.)\s|\n/, 1);
  const line = `- \`${usageOf(tool)}\` (${tool.readOnly ? "read" : "**write**"}) ${clip(sentence, 120)}`;
  if (!inDetail) return line;
  const example = tool.readOnly && exampleOf(tool);
  return [line, ...argumentLines(tool), ...(example ? [`Example: \`${example}\``] : [])].join("\n  - ");
}
