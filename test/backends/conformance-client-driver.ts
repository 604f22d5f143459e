// Runs the conformance suite's client scenarios against the bot's own connection code. The arguments are the suite's.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { discover } from "../../src/adapters/mcp/auth/authority.ts";
import { clientCredentials } from "../../src/adapters/mcp/auth/client-credentials.ts";
import { SignIn } from "../../src/adapters/mcp/auth/sign-in.ts";
import { McpToolbox } from "../../src/adapters/mcp/toolbox.ts";
import { CONFORMANCE } from "./support/conformance.ts";

const secret = (value) => value && (async () => value);

async function credentialFor(scenario, settings, given) {
  if (!scenario.startsWith("auth/")) return undefined;
  if (!scenario.startsWith("auth/client-credentials")) return "per_user" as const;
  // An admin would write the issuer in the config.
  const { url: issuer } = await discover(settings);
  return clientCredentials({ ...settings, issuer, privateKey: secret(given.private_key_pem) });
}

/** One person's account, in memory. They follow each link at once. */
function oneAccount(settings) {
  const flow = new SignIn({
    ...settings,
    redirectUrl: "http://127.0.0.1:3000/oauth/callback",
    metadataUrl: "https://conformance-test.local/client-metadata.json",
  });
  let tokens, offered, listing;
  return {
    find: async () => tokens && { id: tokens.token, token: tokens.token },
    confirm: async () => undefined,
    discard: async () => void (tokens = undefined),
    listing: async () => listing,
    keepListing: async (_user, _id, given) => void (listing = given),
    offered: async () => offered,
    reviseOffered: async (change) => void (offered = change(offered)),
    async invite(_context, challenge) {
      const { url: page, ticket } = await flow.begin("state", challenge, tokens);
      const back = (await fetch(page, { redirect: "manual" })).headers.get("location");
      tokens = await flow.finish(ticket, new URL(back).searchParams);
      return { url: page, until: Infinity };
    },
  };
}

async function call(toolbox, tool, resumed?) {
  const context = {
    id: "call",
    thread: "thread",
    agent: "agent",
    approvers: [],
    resumed,
    requester: { kind: "person", id: "U0DAN" },
    signal: new AbortController().signal,
    ask: async () => ({ action: "accept", content: {} }),
  };
  const reply = await toolbox.call(tool, { a: 2, b: 3 }, context);
  if (reply.status === "paused")
    return call(toolbox, tool, { state: reply.state, answer: { action: "accept" } });
  if (reply.status !== "done") throw new Error(reply.text);
}

async function play({ url, scenario, context = "{}" }) {
  const given = JSON.parse(context);
  const settings = { serverUrl: url, clientId: given.client_id, clientSecret: secret(given.client_secret) };
  const credential = await credentialFor(scenario, settings, given);
  const spec = {
    name: "suite",
    source: { kind: "http" as const, url },
    remote: { url, allowHttp: false, headers: {}, credential },
    target: "",
    tools: ["*"],
    readOnly: [],
    resources: [],
    prompts: [],
    elicitation: true,
    sampling: false,
    optional: false,
    timeout: 30_000,
  };
  const toolbox = new McpToolbox([spec], console);
  try {
    await toolbox.open(() => {});
    if (credential === "per_user") {
      await toolbox.provide("suite", { accounts: oneAccount(settings) });
      await call(toolbox, toolbox.find("suite.connect_account"));
    }
    for (const tool of toolbox.list(["suite"])) await call(toolbox, tool);
  } finally {
    await toolbox.close();
  }
}

// The suite starts a process for every scenario at once. Each hands over to this one, which plays them in turn.
let playing = Promise.resolve();
const stage = createServer((request, response) => {
  playing = playing.then(async () => {
    const turn: any = await json(request);
    await play(turn).catch((error) => console.log(`${turn.scenario} ended with: ${error.message}`));
    response.end();
  });
});
await once(stage.listen(0, "127.0.0.1"), "listening");
const STAGE = `http://127.0.0.1:${(stage.address() as any).port}`;
const command = `${process.execPath} test/fixtures/conformance-handover.js`;
const suite = spawn(
  process.execPath,
  [...CONFORMANCE, "client", "--command", command, ...process.argv.slice(2)],
  {
    env: { ...process.env, STAGE },
    stdio: "inherit",
  },
);
await once(suite, "exit");
stage.close().closeAllConnections();
