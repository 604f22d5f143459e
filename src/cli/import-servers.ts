import { basename, dirname, join, resolve } from "node:path";
import { isMap, isSeq, visit, type Document } from "yaml";
import { loadOneToolset } from "../app/config/one-toolset.ts";
import { toolset as toolsetSchema } from "../app/config/toolsets.ts";
import { messageOf, Problem } from "../core/errors.ts";
import { clip, count } from "../core/words.ts";
import { convertServer, type Importing } from "./convert-server.ts";
import { DotEnv } from "./dot-env.ts";
import { editConfig } from "./edit-config.ts";
import { foreignServer } from "./read-mcp-file.ts";
import { withToolbox } from "./with-toolbox.ts";

const READING = /^(?:get|list|read|search|find|describe|show|view|lookup|count|status|info|tree|diff|log)$/;
const WRITING =
  /^(?:create|add|set|update|edit|write|delete|remove|drop|move|send|post|run|exec|execute|replace|mark|reset|clear|and|or)$/;
/** Words for what outsiders can write: mail, tickets, chat and the web. */
const FROM_OUTSIDE =
  /^(?:g?mail|email|inbox|message|comment|ticket|issue|review|pull|discussion|conversation|chat|post|tweet|feed|web|fetch|url|browser?|scrape|crawl|navigate|calendar|slack|zendesk|intercom|jira|outlook|playwright|puppeteer|brave|tavily|exa|firecrawl)s?$/;

const ADVICE = {
  read_only: "These sound like reads. Check each, then list it below to let it run without approval:",
  untrusted:
    "Outsiders may be able to write what these return. List those below, to limit what their text can do:",
};

/** Adds an editor's servers to a config, with every tool waiting for approval. `from` is the editor's file. */
export async function importServers(file: string, from: string, servers: [string, unknown][]): Promise<void> {
  const folder = dirname(resolve(from));
  const workspace = basename(folder).startsWith(".") ? dirname(folder) : folder;
  const dotEnv = new DotEnv(join(dirname(resolve(file)), ".env"));
  const added = editConfig(file, (document) =>
    servers.flatMap(([given, server]) => {
      const name = toolsetName(given);
      try {
        addToolset(document, server, { name, workspace, dotEnv });
        return [name];
      } catch (error) {
        console.log(`Skipped ${given}: ${messageOf(error)}`);
        return [];
      }
    }),
  );

  const found = await Promise.all(added.map((name) => toolsOf(file, name).catch(messageOf)));
  editConfig(file, (document) => {
    for (const [index, name] of added.entries()) console.log(annotate(document, name, found[index] ?? []));
  });
}

function addToolset(document: Document, given: unknown, importing: Importing): void {
  const refuse = (why: string): Problem => new Problem("bad_import", why);
  const { name } = importing;
  const { data: server, error } = foreignServer.safeParse(given);
  if (!server) throw refuse(`${error.issues[0]?.path.join(".")}: ${error.issues[0]?.message}`);
  if (server.disabled) throw refuse("it is disabled.");
  if (!server.command && !server.url) throw refuse('it has no "command" or "url".');
  if (document.hasIn(["toolsets", name])) throw refuse(`the config already has a toolset "${name}".`);
  const { url } = server;
  const flaw = url && !url.includes("${") && toolsetSchema.safeParse({ url, tools: "*" }).error?.issues[0];
  if (flaw) throw refuse(`${flaw.message} Add this one by hand.`);

  const node = document.createNode({ ...convertServer(server, importing), tools: ["*"], read_only: [] });
  visit(node, { Seq: (_key, list) => void (list.flow = true) });
  if (!isMap(document.get("toolsets"))) document.set("toolsets", document.createNode({}));
  document.setIn(["toolsets", name], node);

  const agents = document.get("agents");
  const agent = isMap(agents) ? agents.items[0]?.value : undefined;
  if (!isMap(agent)) return;
  const listed = agent.get("toolsets");
  if (isSeq(listed)) listed.add(name);
  else agent.set("toolsets", document.createNode([listed ?? [], name].flat(), { flow: true }));
}

async function toolsOf(file: string, name: string): Promise<string[]> {
  const tools = await withToolbox(loadOneToolset(file, name), (toolbox) => toolbox.list([name]));
  return tools.map((tool) => tool.name.slice(name.length + 1));
}

/** Notes in the config what was learned by connecting, and returns the same for the terminal. */
function annotate(document: Document, name: string, found: string[] | string): string {
  if (typeof found === "string") {
    document.setIn(["toolsets", name, "optional"], true);
    return `Imported ${name} as optional, since it could not be reached: ${clip(found, 500)}`;
  }
  const reads = found.filter(isLikelyRead);
  const outside = found.filter((tool) => isLikelyUntrusted(name, tool));
  const toolset = document.getIn(["toolsets", name]);
  for (const [setting, tools] of [
    ["read_only", reads],
    ["untrusted", outside],
  ] as const) {
    if (tools.length === 0 || !isMap(toolset)) continue;
    toolset.delete(setting);
    const key = document.createNode<string>(setting);
    key.commentBefore = ` ${ADVICE[setting]}\n [${tools.join(", ")}]`;
    toolset.add({ key, value: document.createNode([], { flow: true }) });
  }
  return `Imported ${name}: ${count(found.length, "tool")}, each waiting for approval. Likely reads: ${reads.join(", ") || "none"}${outside.length > 0 ? `. Likely untrusted: ${outside.join(", ")}` : ""}`;
}

/** A name with other characters could break out of a comment, so it has no words. */
function wordsIn(name: string): string[] {
  if (!/^[\w./-]+$/.test(name)) return [];
  return name.split(/[^a-zA-Z\d]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
}

function isLikelyRead(tool: string): boolean {
  const words = wordsIn(tool);
  return words.some((word) => READING.test(word)) && !words.some((word) => WRITING.test(word));
}

function isLikelyUntrusted(toolset: string, tool: string): boolean {
  const words = wordsIn(tool);
  return words.length > 0 && [...words, ...wordsIn(toolset)].some((word) => FROM_OUTSIDE.test(word));
}

function toolsetName(given: string): string {
  const words =
    given
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [];
  return [...(/^[a-z]/.test(words[0] ?? "") ? [] : ["server"]), ...words].join("-");
}
