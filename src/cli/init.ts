import { appendFileSync, copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isMap, isScalar, type Document } from "yaml";
import { readEnvironment } from "../app/environment.ts";
import { openSlack } from "../app/slack.ts";
import { Problem } from "../core/errors.ts";
import { SILENT } from "../core/logger.ts";
import { useProxies } from "../network/http-client.ts";
import { editConfig } from "./edit-config.ts";
import { findPeople } from "./find-people.ts";
import type { ConfigOption } from "./lifetime.ts";
import { CREATE_APP_URL } from "./manifest.ts";
import { readMcpFile } from "./read-mcp-file.ts";
import { besideConfig } from "./saved-tools.ts";

const STEPS = `
Try it now, with no Slack: countersign dev
Check its rules: countersign test

To put it in Slack:
1. Open this link, pick your workspace, and create the app:
   ${CREATE_APP_URL}
2. Under Install App, install it. Put the xoxb- token in .env as SLACK_BOT_TOKEN.
3. Under Basic Information, generate an app-level token with connections:write. Put it in .env as SLACK_APP_TOKEN.
4. To ask in plain words, put a Gemini key in .env as GOOGLE_API_KEY. Use a paid one for real work:
   Google may read what an unpaid key sends, and train on it. For other models, see docs/models.md.
5. Name who may approve: countersign init --approver "Your Name"
6. countersign doctor, then countersign start
7. Invite the bot to a channel, and in a second terminal test it all: countersign doctor --live CHANNEL`;

/** Never overwrites: run again, it only adds what is missing and changes what is asked for. */
export async function init({
  config: file,
  approver: names,
  from,
}: ConfigOption & { approver?: string[]; from?: string }): Promise<void> {
  const servers = from === undefined ? [] : readMcpFile(from);
  const directory = dirname(resolve(file));
  mkdirSync(directory, { recursive: true });
  ignoreInGit(join(directory, ".gitignore"));
  // The starter's cases are for its own tools, so a config that is kept does not get them.
  if (copyIfMissing("starter.yml", file)) copyIfMissing("starter.test.yml", besideConfig(file, "test.yml"));
  else console.log(`Kept ${file}`);
  const dotEnv = join(directory, ".env");
  if (!existsSync(dotEnv)) {
    writeFileSync(dotEnv, readFileSync(new URL("../../.env.example", import.meta.url)), { mode: 0o600 });
    console.log("Wrote .env");
  }
  if (from) await (await import("./import-servers.ts")).importServers(file, from, servers);
  if (!names) return console.log(STEPS);

  const wanted = names.flatMap((name) => name.split(",")).filter((name) => name.trim());
  if (wanted.length === 0)
    throw new Problem("no_person", "Give --approver a name. The approvers are unchanged.");
  const env = readEnvironment(directory);
  useProxies(env);
  const { api } = await openSlack(env, SILENT);
  const people = await findPeople(api, wanted);
  editConfig(file, (document) => setApprovers(document, people));
  console.log(`Approvers: ${people.map(({ id, name }) => `${name} (${id})`).join(", ")}`);
}

function copyIfMissing(template: string, file: string): boolean {
  if (existsSync(file)) return false;
  copyFileSync(new URL(template, import.meta.url), file);
  console.log(`Wrote ${file}`);
  return true;
}

function ignoreInGit(file: string): void {
  const present = readFileSync(file, { encoding: "utf8", flag: "a+" });
  const missing = [".env", ".countersign/"].filter((entry) => !present.split(/\s+/).includes(entry));
  if (missing.length > 0)
    appendFileSync(file, `${/[^\n]$/.test(present) ? "\n" : ""}${missing.join("\n")}\n`);
}

function setApprovers(document: Document, people: { id: string; name: string }[]): void {
  const entries = people.map(({ id, name }) =>
    Object.assign(document.createNode(id), { comment: ` ${name.replace(/\s+/g, " ")}` }),
  );
  document.set("approvers", document.createNode(entries));
  for (const { key } of isMap(document.contents) ? document.contents.items : []) {
    if (isScalar(key) && key.commentBefore?.includes("Alice exists only"))
      key.commentBefore = " Who may approve.";
  }
}
