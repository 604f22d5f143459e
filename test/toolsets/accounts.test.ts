import { json } from "node:stream/consumers";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { legacyCard } from "../../src/doors/a2a/card.ts";
import { call, lastHeard, say } from "../support/gemini-stand-in.ts";
import { gate } from "../support/scratch.ts";
import { ALICE, CAROL, DAN, textOf, until } from "../support/team.ts";
import { codeIn, KEY, PUBLIC_URL, setUp } from "./accounts-team.ts";
import { MACHINE } from "./oauth-stand-in.ts";

test("the first use sends a private link, and the call goes on after a restart and a sign-in", async () => {
  const script = [call("shop.connect_account"), call("shop.look"), say("Found it.")];
  const { team, here, authority, linkFor, signIn } = await setUp({ script });
  const question = await team.ask("look in the shop");
  const link = await linkFor(DAN);
  expect(JSON.stringify(team.replies(question))).toMatch(/sent you a private link/);
  expect(JSON.stringify(team.replies(question))).not.toContain("oauth");

  here.bot = await team.restart();
  expect(await signIn(DAN, "dan", link)).toBe(200);
  await team.said(question, /Found it/);
  expect(lastHeard(team.model.requests[2])).toContain("done as dan");
  await expect.poll(() => textOf(team.slack.messages(team.slack.dm(DAN))[0])).toMatch(/Signed in\.$/);

  const { client } = team.redis;
  const keys = await client.keys("*");
  const values = await Promise.all(
    keys.map((key) => client.get(key).catch(() => client.lrange(key, 0, -1).catch(() => ""))),
  );
  const everything = JSON.stringify([keys, values, team.logs, team.model.requests]);
  expect(keys.join()).toContain(`account:${DAN}:shop`);
  for (const secret of [...authority.issued, link.split("=")[1]]) expect(everything).not.toContain(secret);
});

test("a call runs as its requester, never as its approver or another person in the thread", async () => {
  const { team, shop, signIn } = await setUp();
  const question = await team.ask("run shop.look", { user: ALICE });
  await signIn(ALICE, "alice");
  await team.said(question, /done as alice/);

  await team.ask("run shop.buy id=1", { under: question });
  await signIn(DAN, "dan");
  expect(shop.calls.map(({ name }) => name)).toEqual(["look"]);
  await team.click(ALICE, await team.card(question), "Approve");
  await team.said(question, /done as dan/);
  expect(shop.calls.map(({ name }) => name)).toEqual(["look", "buy"]);
  expect(shop.calls[0].session).not.toBe(shop.calls[1].session);
});

test("a link says whose it is, works once, and only in the browser that opened it", async () => {
  const { team, authority, visit, linkFor, authorise, confirm } = await setUp();
  const questions = [await team.ask("connect shop"), await team.ask("connect shop")];
  const [link, spare] = [await linkFor(DAN), await linkFor(DAN)];
  const { page, back, cookie } = await authorise(link, "dan");
  expect(page).toContain(`(${DAN}) in Slack`);
  expect((await visit(back)).status).toBe(403);
  expect((await visit(`${PUBLIC_URL}/oauth/start?key=other`)).status).toBe(410);
  // The authority, and whatever logs its address, knows the state.
  const state = new URL(back).searchParams.get("state");
  expect((await visit(link.replace(/=.*/, `=${state}`))).status).toBe(410);
  expect((await visit(back, cookie.replace(/=.*/, `=${state}`))).status).toBe(403);

  const replies = await Promise.all([visit(back, cookie), visit(back, cookie)]);
  expect(replies.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 410]);
  await confirm(DAN, codeIn(await replies.find(({ ok }) => ok).text()));
  await team.settled();
  expect([(await visit(link)).status, (await visit(spare)).status]).toEqual([410, 410]);
  expect(authority.grants).toEqual(["authorization_code"]);
  for (const question of questions) await team.said(question, /account is connected/);
});

test("refusing at the authority, or a reply from another issuer, connects nothing and ends the call", async () => {
  const { team, authority, visit, linkFor, authorise, signIn } = await setUp();
  const first = await team.ask("connect shop");
  expect(await signIn(DAN, "")).toBe(400);
  await team.said(first, /was not connected/);

  const second = await team.ask("connect shop");
  const { back, cookie } = await authorise(await linkFor(DAN), "dan");
  expect((await visit(back.replace(/iss=[^&]+/, "iss=other"), cookie)).status).toBe(400);
  await team.said(second, /was not connected/);
  expect(authority.grants).toEqual([]);
});

test("calls on two processes share one refresh, and an outage of the authority costs nobody their account", async () => {
  const { team, shop, authority, connect } = await setUp();
  await connect(DAN, "dan");
  authority.expireTokens();
  const { opened, open } = gate();
  authority.beforeToken = () => opened;
  const guard = shop.guard;
  let refused = 0;
  shop.guard = (request, response) => guard(request, response) && ++refused;
  const askTwice = () => Promise.all([1, 2].map(() => team.ask("run shop.look")));
  const questions = await askTwice();
  await until(() => refused >= 2);
  await team.addBot();
  questions.push(...(await askTwice()));
  await until(() => refused >= 3);
  open();
  for (const question of questions) await team.said(question, /done as dan/);
  expect(authority.grants).toEqual(["authorization_code", "refresh_token"]);

  authority.expireTokens();
  authority.down = true;
  expect(await team.answerTo("run shop.look")).toContain("nothing was sent");
  authority.down = false;
  expect(await team.answerTo("run shop.look")).toContain("done as dan");
});

test("a person signs in again when the server wants another scope, or their grant has ended", async () => {
  const { team, shop, authority, connect, signIn } = await setUp();
  await connect(DAN, "dan");
  authority.needs = "write";
  const wider = await team.ask("run shop.look");
  await signIn(DAN, "dan");
  await team.said(wider, /done as dan/);
  expect(authority.whose(shop.calls[0].headers).scope).toBe("write read");

  authority.endGrants();
  const again = await team.ask("run shop.look");
  await signIn(DAN, "dan-again");
  await team.said(again, /done as dan-again/);
});

test("App Home connects, disconnects and revokes, though no agent takes direct messages", async () => {
  const { team, authority, connect, signIn } = await setUp({ helper: { dm: false } });
  await team.slack.openHome(DAN);
  await team.slack.click({ user: DAN, view: await until(() => team.slack.home(DAN)), label: "Connect" });
  await signIn(DAN, "dan");
  await connect(CAROL, "carol");
  const view = team.slack.home(DAN);
  expect(textOf(view)).toContain("shop is connected");
  await team.slack.click({ user: DAN, view, label: "Disconnect" });
  await team.settled();
  expect(authority.live()).toEqual(["carol"]);
  expect(textOf(team.slack.home(DAN))).toContain("shop is not connected");
  expect(await team.answerTo("run shop.look")).toContain("private link");
});

test("the key can be rotated, and a bot without a key or an address says what to set", async () => {
  const { team, here, connect } = await setUp();
  await connect(DAN, "dan");
  await here.bot.stop();
  await expect(team.addBot({ COUNTERSIGN_ENCRYPTION_KEY: "short" })).rejects.toThrow("openssl rand");
  await expect(team.addBot({ PUBLIC_URL: "http://bot.example" })).rejects.toThrow("needs PUBLIC_URL");
  const rotated = await team.addBot({ COUNTERSIGN_ENCRYPTION_KEY: `new-${KEY}, ${KEY}` });
  expect(await team.answerTo("run shop.look")).toContain("done as dan");
  await rotated.stop();
  await team.addBot({ COUNTERSIGN_ENCRYPTION_KEY: `other-${KEY}` });
  expect(await team.answerTo("run shop.look")).toContain("private link");
});

test("a client neither sees nor uses its owner's account", async () => {
  const { shop, here, connect } = await setUp({
    top: { clients: { editor: { token: `token-${KEY}`, agent: "helper", channel: "C0OPS", owner: DAN } } },
  });
  await connect(DAN, "dan");
  const client = new Client({ name: "editor", version: "1" });
  const requestInit = { headers: { authorization: `Bearer token-${KEY}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${here.bot.url}/mcp`), { requestInit }));
  onTestFinished(() => client.close());
  expect(JSON.stringify(await client.listTools())).not.toContain("shop");
  const called = await client.callTool({ name: "shop__look", arguments: {} });
  expect(JSON.stringify(called)).toMatch(/Not run.*A person in Slack/);
  expect(shop.calls).toEqual([]);
});

test("an app made by hand signs people in, and a token about to expire is refreshed before it is sent", async () => {
  const { team, authority, connect } = await setUp({
    auth: ({ issuer }) => ({ per_user: { ...MACHINE, issuer } }),
  });
  authority.lifetime = 0.001;
  authority.beforeToken = async () => {
    if (authority.grants.length > 0) authority.lifetime = 3600;
  };
  await connect(DAN, "dan");
  expect(await team.answerTo("run shop.look")).toContain("done as dan");
  expect(authority.grants).toEqual(["authorization_code", "refresh_token"]);
});

test("a service with no metadata is signed in to at the addresses in the config", async () => {
  const { team, authority, connect } = await setUp({
    auth: ({ issuer }) => ({
      per_user: { ...MACHINE, authorization_url: `${issuer}/authorize`, token_url: `${issuer}/token` },
    }),
  });
  authority.plain = true;
  await connect(DAN, "dan");
  authority.expireTokens();
  expect(await team.answerTo("run shop.look")).toContain("done as dan");
  expect(await team.answerTo("disconnect shop")).toContain("did not confirm");
});

test("a remote agent is asked with each person's account and context, and can ask for another scope", async () => {
  const contexts = [];
  const { team, authority, signIn } = await setUp({
    toolset(shop) {
      const guard = shop.guard;
      shop.guard = (request, response) => {
        const send = (body) =>
          response.setHeader("content-type", "application/json").end(JSON.stringify(body));
        if (request.url.endsWith("agent-card.json")) return send(legacyCard({ skills: [] }, shop.url));
        const answer = ({ id, params }: any) => {
          const { who } = authority.whose(request.headers);
          contexts.push(params.message.contextId);
          const parts = [{ text: `done as ${who}` }];
          send({
            jsonrpc: "2.0",
            id,
            result: { message: { messageId: "m", contextId: who, role: "ROLE_AGENT", parts } },
          });
        };
        return guard(request, response) || json(request).then(answer);
      };
      return { url: undefined, a2a: shop.url, read_only: ["ask"] };
    },
    top: { rules: [] },
  });
  const under = await team.ask("run shop.ask message=One");
  await signIn(DAN, "dan");
  await team.said(under, /done as dan/);
  await team.ask("run shop.ask message=Two", { under, user: CAROL });
  await signIn(CAROL, "carol");
  await team.said(under, /done as carol/);

  authority.needs = "write";
  expect(await team.answerTo("run shop.ask message=Three", { under })).toContain("private link");
  await signIn(DAN, "dan-again");
  await team.said(under, /done as dan-again/);
  expect(contexts).toEqual([undefined, undefined, "dan"]);
});

test("a sign-in stops, and names the fix, if PKCE is not advertised or the issuer is another", async () => {
  const { team, authority } = await setUp();
  authority.claims = { code_challenge_methods_supported: undefined };
  expect(await team.answerTo("connect shop")).toMatch(/PKCE[^]*authorization_url/);
  authority.claims = { issuer: `${authority.issuer}/other` };
  expect(await team.answerTo("connect shop")).toMatch(/Issuer mismatch[^]*set that as .?issuer/);
  authority.plain = true;
  expect(await team.answerTo("connect shop")).toMatch(/PKCE[^]*authorization_url/);
});
