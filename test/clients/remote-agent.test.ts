import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { AgentCard, Task, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import { LegacyJsonRpcTransportHandler } from "@a2a-js/sdk/compat/v0_3/server";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore, ServerCallContext } from "@a2a-js/sdk/server";
import { expect, onTestFinished, test } from "vitest";
import { legacyCard } from "../../src/doors/a2a/card.ts";
import { ALICE, startTeam, textOf, until } from "../support/team.ts";
import { EDITOR, lateClock, startWithClients } from "./support.ts";

const remoteAt = (a2a, more = {}) => ({
  toolsets: { remote: { a2a, auth: { bearer: EDITOR }, tools: ["ask"], ...more } },
});

/** An agent that speaks only 0.3, on the SDK's own handler. It asks "Which city?", and then answers. */
async function startOldAgent() {
  const agent = { url: "", cardUrl: undefined as string, drop: false, result: undefined, heard: [] };
  const executor = {
    async execute({ taskId, contextId, task, userMessage }, bus) {
      agent.heard.push({ taskId, contextId });
      const [state, text] = task
        ? ["COMPLETED", `Sunny in ${userMessage.parts[0].content.value}.`]
        : ["INPUT_REQUIRED", "Which city?"];
      const status = {
        state: `TASK_STATE_${state}`,
        message: { messageId: text, role: "ROLE_AGENT", parts: [{ text }] },
      };
      bus.publish(
        AgentEvent.task(Task.fromJSON({ id: taskId, contextId, status: { state: "TASK_STATE_WORKING" } })),
      );
      bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ taskId, contextId, status })));
    },
    async cancelTask() {},
  };
  const rpc = new LegacyJsonRpcTransportHandler(
    new DefaultRequestHandler(AgentCard.fromJSON({}), new InMemoryTaskStore(), executor),
  );
  const server = createServer((request, response) => {
    const send = (body) => response.setHeader("content-type", "application/json").end(JSON.stringify(body));
    if (request.method === "GET")
      send({
        ...legacyCard({ name: "Weather", skills: [] }, agent.cardUrl ?? agent.url),
        supportedInterfaces: undefined,
      });
    else if (agent.drop) response.destroy();
    else if (agent.result)
      void json(request).then(({ id, method }: any) =>
        response.end(`{"jsonrpc":"2.0","id":${id},"result":${agent.result(method)}}`),
      );
    else
      void json(request)
        .then((body: any) => rpc.handle(body, new ServerCallContext()))
        .then(send);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  agent.url = `http://127.0.0.1:${(server.address() as any).port}`;
  return agent;
}

test("a remote agent is gated, and its long task is a wait that outlives a restart and that Stop cancels", async () => {
  const far = await startWithClients();
  const team = await startTeam({ config: remoteAt(far.url) });
  const ask = async (nth) => {
    const card = await team.card(
      await team.ask(`run remote.ask message="run bank.refund account=a${nth} amount=5"`),
    );
    expect(far.cards()).toHaveLength(nth);
    await team.slack.click({ user: ALICE, message: card, label: "Approve" });
    await far.card(nth);
    return card;
  };

  const first = await ask(0);
  await team.restart();
  await far.team.click(ALICE, await far.card(), "Approve");
  await team.said(first, /refund ok for a0/);

  const setBack = lateClock();
  setBack(10_000);
  const second = await ask(1);
  await team.settled();
  setBack(0);
  await team.said(second, /remote.ask.* is still at work/);
  await team.ask("stop", { under: second });
  await until(() => textOf(far.cards()[1]).includes("Withdrawn"));
  await team.said(second, /Stopped by/);
  expect(far.team.bank.calls("refund")).toHaveLength(1);
});

test("a 0.3 agent's question is answered within the thread, and a lost message has an unknown outcome", async () => {
  const agent = await startOldAgent();
  const rules = [{ tools: "remote.ask", decision: "allow" }];
  const team = await startTeam({
    config: { ...remoteAt(`${agent.url}/.well-known/agent-card.json`), rules },
  });
  const under = await team.ask("run remote.ask message=Weather?");
  await team.said(under, /needs an answer[^]*Which city\?/);
  await team.said(await team.ask("run remote.ask message=Oslo"), /Which city\?/);
  await team.said(await team.ask("run remote.ask message=Oslo", { under }), /Sunny in Oslo/);
  const [first, elsewhere, reply] = agent.heard;
  expect(reply).toEqual(first);
  expect(elsewhere.contextId).not.toBe(first.contextId);
  const { client } = team.redis;
  const lives = await Promise.all((await client.keys("*a2a-context*")).map((key) => client.ttl(key)));
  expect(lives.map((seconds) => Math.round(seconds / 86_400))).toEqual([30, 30]);

  agent.drop = true;
  await team.said(await team.ask("run remote.ask message=Again"), /Outcome unknown/);
});

test("a card that points elsewhere is refused, and a wrong token is named as the cause", async () => {
  const [agent, far] = await Promise.all([startOldAgent(), startWithClients()]);
  agent.cardUrl = `${far.url}/a2a`;
  const team = await startTeam({ config: remoteAt(agent.url), bots: 0 });
  await expect(team.addBot()).rejects.toThrow(/card gives .*, which is not at/);

  await team.restart(remoteAt(far.url, { auth: undefined, read_only: ["ask"] }));
  expect(await team.answerTo("run remote.ask message=tools")).toMatch(/was not asked.*401/);
});

test("a remote agent's long id stays exact, and a reply that is too large ends the wait", async () => {
  const agent = await startOldAgent();
  const team = await startTeam({ config: remoteAt(agent.url, { read_only: ["ask"] }) });
  const task = (state, part) =>
    `{"kind":"task","id":"t","contextId":"c","status":{"state":"${state}"},"artifacts":[{"artifactId":"a","parts":[${part}]}]}`;
  agent.result = () => task("completed", '{"kind":"data","data":{"id":1234567890123456789}}');
  expect(await team.answerTo("run remote.ask message=hi")).toContain("1234567890123456789");

  const large = task("completed", `{"kind":"text","text":"${"x".repeat(10_000_001)}"}`);
  agent.result = (method) => (method === "message/send" ? task("working", "") : large);
  await team.said(await team.ask("run remote.ask message=hi"), /over 10 MB/);
});
