import { z } from "zod";
import { entriesOf, type Selector } from "../../core/policy.ts";
import { didYouMean } from "../../core/words.ts";
import type { Flaw } from "../../engine/index.ts";
import { channel, duration, listOf, name, rate, section, text, userId, word } from "../config-values.ts";
import { defineConfig, type SettingsOf } from "../feature-config.ts";

export const TOKEN_SHAPE = /^[\x21-\x7e]{8,}$/;
export const TOKEN_FIX =
  "A token needs 8 or more ASCII characters, and no spaces. Make one with `openssl rand -hex 32`.";

const client = section({
  token: z.string(TOKEN_FIX).trim().regex(TOKEN_SHAPE, TOKEN_FIX),
  agent: z.string("Name the agent whose tools it may use.").trim(),
  channel,
  owner: userId,
  doors: listOf(word("mcp", "a2a")).default(["mcp", "a2a"]),
  limit: section(rate).prefault({ max: 120, per: "1m" }),
  wait: duration.prefault("45s").refine((ms) => ms <= 3_600_000, "Write 1h or less."),
});

const skill = section({
  name: text,
  description: text,
  tags: listOf(text).default([]),
  examples: listOf(text).default([]),
});

const card = section({
  name: text.optional(),
  description: text.optional(),
  skills: z.array(skill, "Write a list of skills, each with a name and a description.").default([]),
});

export const clientsConfig = defineConfig({
  top: { clients: z.record(name, client).default({}) },
  agent: { card: card.prefault({}) },
  channels: ({ clients }) => Object.values(clients).map((each) => each.channel),
  people: ({ clients }) => Object.values(clients).map(({ owner }) => owner),
  flaws: clientFlaws,
});

export type ClientSettings = SettingsOf<typeof clientsConfig>;

interface Related {
  clients: Record<string, z.output<typeof client>>;
  agents: object;
  rules: { requesters: Selector }[];
}

function clientFlaws({ clients, agents, rules }: Related): Flaw[] {
  const flaws: Flaw[] = [];
  const [names, agentNames] = [Object.keys(clients), Object.keys(agents)];
  for (const [id, { agent, token }] of Object.entries(clients)) {
    if (!agentNames.includes(agent)) {
      const message = `There is no agent "${agent}".${didYouMean(agent, agentNames)}`;
      flaws.push({ path: ["clients", id, "agent"], message });
    }
    const first = names.find((other) => clients[other]?.token === token);
    if (first !== id)
      flaws.push({
        path: ["clients", id, "token"],
        message: `"${first}" has the same token. Give each its own.`,
      });
  }
  // A misspelt name in a rule would leave a client less restrained than was meant.
  for (const [index, { requesters }] of names.length > 0 ? rules.entries() : []) {
    for (const entry of entriesOf(requesters)) {
      const id = /^client:(.+)/.exec(entry)?.[1];
      if (id === undefined || names.includes(id)) continue;
      const message = `There is no client "${id}".${didYouMean(id, names)}`;
      flaws.push({ path: ["rules", index, "requesters"], message });
    }
  }
  return flaws;
}
