import { COMMAND_GROUPS, type Agent, type Command, type PlanContext } from "../../core/planner.ts";

type Listed = Pick<Command, "usage" | "example" | "group" | "summary" | "isFor" | "isListedFor">;

const HELP: Listed = { usage: "help", group: "This conversation", summary: "shows this" };
/** Slack's ingress handles it, since it must not wait behind the requests that it stops. */
const STOP: Listed = {
  usage: "stop",
  group: "This conversation",
  summary: "stops what you asked for in this thread",
};

export function hasCommand(agent: Agent, command: Listed): boolean {
  return command.isFor?.(agent) ?? true;
}

export function listsCommand(agent: Agent, command: Listed): boolean {
  return hasCommand(agent, command) && (command.isListedFor?.(agent) ?? true);
}

export function helpCommand(others: readonly Command[], hasModel: (agent: Agent) => boolean): Command {
  return {
    ...HELP,
    name: "help",
    async next(_rest, context) {
      const { agent } = context;
      const opening = hasModel(agent)
        ? `I am **${agent.name}**. Ask me in plain words, or type a command:`
        : `I am **${agent.name}**. No model key is set (GOOGLE_API_KEY), so I cannot answer plain words, but these commands work:`;
      const here = [...others, STOP, HELP].filter((command) => listsCommand(agent, command));
      const sections = COMMAND_GROUPS.map(async (title) => {
        const lines = here.filter(({ group }) => group === title).map((each) => lineOf(each, context));
        return lines.length > 0 ? [`**${title}**`, ...(await Promise.all(lines))].join("\n") : "";
      });
      return {
        text: [opening, ...(await Promise.all(sections))].filter(Boolean).join("\n\n"),
        private: true,
      };
    },
  };
}

async function lineOf({ usage, summary, example }: Listed, context: PlanContext): Promise<string> {
  const line = typeof example === "function" ? await example(context) : example;
  return `- \`${usage}\` ${summary}${line ? `. Example: \`${line}\`` : ""}`;
}
