import { CONNECT_TOOL } from "../../adapters/mcp/built-in-tools.ts";
import { Problem } from "../../core/errors.ts";
import type { HomeSection } from "../../core/outlet.ts";
import { privateError, type Agent, type Command } from "../../core/planner.ts";
import { listed } from "../../core/words.ts";
import type { Vault } from "./vault.ts";

type Vaults = ReadonlyMap<string, Vault>;

const DISCONNECTED = {
  absent: "was not connected",
  erased:
    "is disconnected, and its tokens are erased here. The service did not confirm that it has ended them, so remove Countersign in its settings too",
  revoked: "is disconnected, and its tokens are revoked",
};

export function accountCommands(vaults: Vaults): Command[] {
  const named = (rest: string) =>
    [...vaults.values()].find(({ toolset }) => toolset.toLowerCase() === rest.toLowerCase());
  const takes = (rest: string): boolean => rest === "" || named(rest) !== undefined;
  const example =
    (verb: string): Command["example"] =>
    ({ agent }) => {
      const toolset = agent.toolsets.find((name) => vaults.has(name));
      return toolset && `${verb} ${toolset}`;
    };
  const isListedFor = ({ toolsets }: Agent): boolean => toolsets.some((name) => vaults.has(name));
  const names = [...vaults.keys()].map((name) => `\`${name}\``);
  const which = privateError(`Name the account: ${listed(names, "or")}.`);
  return [
    {
      name: "connect",
      usage: "connect TOOLSET",
      example: example("connect"),
      group: "Permissions",
      summary: "connects your own account",
      isListedFor,
      takes,
      async next(rest, { run, agent, whereElse }) {
        const toolset = named(rest)?.toolset;
        if (!toolset) return which;
        const hasIt = ({ toolsets }: Agent): boolean => toolsets.includes(toolset);
        const elsewhere = !hasIt(agent) && (await whereElse(hasIt));
        if (elsewhere) return privateError(`The toolset \`${toolset}\` is not here.${elsewhere}`);
        const outcome = run.steps[0]?.calls[0]?.outcome;
        if (!outcome) return { calls: [{ tool: `${toolset}.${CONNECT_TOOL}`, args: {} }] };
        return { text: outcome.text, failed: outcome.status !== "done", private: true };
      },
    },
    {
      name: "disconnect",
      usage: "disconnect TOOLSET",
      example: example("disconnect"),
      group: "Permissions",
      summary: "erases your tokens for it",
      isListedFor,
      takes,
      async next(rest, { run }) {
        const vault = named(rest);
        const { kind, id } = run.request.requester;
        if (kind !== "person") throw new Problem("not_a_person", "Only a person has accounts.");
        if (!vault) return which;
        return {
          text: `Your \`${vault.toolset}\` account ${DISCONNECTED[await vault.disconnect(id)]}.`,
          private: true,
        };
      },
    },
  ];
}

/** An agent that has a toolset. One that takes direct messages comes first, since that is where Connect is answered. */
function agentWith(agents: readonly Agent[], toolset: string): string | undefined {
  const having = agents.filter(({ toolsets }) => toolsets.includes(toolset));
  return (having.find(({ dm }) => dm === true) ?? having[0])?.name;
}

export async function accountsSection(
  vaults: Vaults,
  agents: readonly Agent[],
  user: string,
): Promise<HomeSection> {
  const rows = [...vaults].map(async ([name, vault]) =>
    (await vault.tokensOf(user))
      ? { text: `${name} is connected.`, offer: { label: "Disconnect", command: `disconnect ${name}` } }
      : {
          text: `${name} is not connected.`,
          offer: { label: "Connect", command: `connect ${name}`, agent: agentWith(agents, name) },
        },
  );
  return { title: "Your accounts", rows: await Promise.all(rows) };
}
