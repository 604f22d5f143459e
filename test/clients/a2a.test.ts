import { ListTasksRequest, Task, TaskState } from "@a2a-js/sdk";
import { expect, test } from "vitest";
import { call, lastHeard, say } from "../support/gemini-stand-in.ts";
import { gate } from "../support/scratch.ts";
import { ALICE, OPS, textOf, until } from "../support/team.ts";
import { a2aClient, lateClock, message, OTHER, post, startWithClients, withToken } from "./support.ts";

const REFUND = "run bank.refund account=a1 amount=5";
const answerOf = (task) => task.artifacts[0].parts[0].content.value;
const stateOf = (task) => TaskState[task.status.state].replace("TASK_STATE_", "");

test("the card has the config's skills, the public URL and the scheme, in both versions, and no tool", async () => {
  const card = {
    name: "Billing",
    description: "Helps with bills.",
    skills: [{ name: "Settle disputes", description: "Looks into a charge." }],
  };
  const client = { channel: OPS, owner: ALICE };
  const clients = {
    a: { ...client, token: "token-of-a", agent: "helper" },
    b: { ...client, token: OTHER, agent: "plain" },
  };
  const { url } = await startWithClients({
    config: { helper: { card }, agents: { plain: {} }, clients },
    env: { PUBLIC_URL: "https://bot.example.com/billing/" },
  });
  const read = async (send, version = "") =>
    (await send(`${url}/.well-known/agent-card.json`, { headers: { "A2A-Version": version } })).json();
  const [modern, legacy] = [await read(withToken("token-of-a"), "1.0"), await read(fetch)];
  const endpoint = "https://bot.example.com/billing/a2a";
  expect(modern).toMatchObject({
    name: "Billing",
    skills: [{ id: "settle-disputes" }],
    supportedInterfaces: [{ url: endpoint, protocolVersion: "1.0" }, { protocolVersion: "0.3" }],
    securitySchemes: { bearer: { httpAuthSecurityScheme: { scheme: "Bearer" } } },
  });
  expect(legacy).toMatchObject({
    name: "Countersign",
    url: endpoint,
    skills: [{ id: "settle-disputes" }],
    security: [{ bearer: [] }],
  });
  expect((await read(withToken(OTHER))).name).toBe("plain");
  expect(JSON.stringify([modern, legacy])).not.toMatch(/bank|refund|\$case/);
});

test("a context is a conversation, a repeated message runs once, and a client sees only its own tasks", async () => {
  const { team, url } = await startWithClients({
    script: [call("bank.balance", { account: "a1" }), say("It is fine."), say("Still fine."), say("Who?")],
  });
  const [client, other] = [await a2aClient(url), await a2aClient(url, OTHER)];
  const question = message("How is a1?");
  const [first, repeat] = (await Promise.all([
    client.sendMessage(question),
    client.sendMessage(question),
  ])) as Task[];
  expect([stateOf(first), answerOf(first), repeat.id]).toEqual(["COMPLETED", "It is fine.", first.id]);
  const { contextId } = first;
  const second = (await client.sendMessage(message("And now?", { contextId }))) as Task;
  const foreign = (await other.sendMessage(
    message("And for me?", { contextId, messageId: question.message.messageId }),
  )) as Task;
  expect(team.model.requests.map((request) => JSON.stringify(request).includes("How is a1?"))).toEqual([
    true,
    true,
    true,
    false,
  ]);
  expect(lastHeard(team.model.requests[2])).toContain("client:editor");

  const list = (query, who = client) => who.listTasks(ListTasksRequest.fromJSON(query));
  const page = await list({ pageSize: 1 });
  expect(page).toMatchObject({ totalSize: 2, tasks: [{ id: second.id, artifacts: [] }] });
  expect(answerOf((await list({ includeArtifacts: true })).tasks[0])).toBe("Still fine.");
  expect(await list({ pageToken: page.nextPageToken })).toMatchObject({
    nextPageToken: "",
    tasks: [{ id: first.id }],
  });
  expect((await list({}, other)).tasks.map(({ id }) => id)).toEqual([foreign.id]);
  for (const query of [
    { status: "TASK_STATE_WORKING" },
    { contextId: "none" },
    { statusTimestampAfter: "2999-01-01T00:00:00Z" },
  ])
    expect((await list(query)).totalSize).toBe(0);
  await expect(other.getTask({ id: first.id } as any)).rejects.toThrow(/no task/);
  await expect(other.cancelTask({ id: first.id } as any)).rejects.toThrow(/no task/);
  await expect(client.cancelTask({ id: first.id } as any)).rejects.toThrow(/already ended/);
  const spending = (await client.sendMessage(message("usage"))) as Task;
  expect(spending.status.message.parts[0].content.value).toBe("Only a person can do this.");
  await team.settled();
  expect(team.slack.messages(OPS)).toEqual([]);
});

test("a task waits for approval through a restart, and is streamed from a replica that does no work", async () => {
  const { team, url, card } = await startWithClients({ editor: { wait: "50ms" } });
  const before = await a2aClient(url);
  const { id, contextId } = (await before.sendMessage(message(REFUND))) as Task;
  await card();
  await expect(before.sendMessage(message("Approve", { taskId: id }))).rejects.toThrow(
    /only a person in Slack/,
  );
  const later = (await before.sendMessage(message("approve", { contextId }))) as Task;

  await team.restart();
  const client = await a2aClient((await team.addBot({}, "ingress")).url);
  const stream = client.resubscribeTask({ id, tenant: "" });
  const waiting = ((await stream.next()).value as any).payload.value;
  expect([stateOf(waiting), team.bank.calls("refund")]).toEqual(["WORKING", []]);
  expect(waiting.status.message.parts[0].content.value).toMatch(/Waiting for a person to approve/);

  await team.click(ALICE, await card(), "Approve");
  const events = [];
  for await (const { payload } of stream) events.push(payload);
  expect(events.slice(-2).map(({ $case }) => $case)).toEqual(["artifactUpdate", "statusUpdate"]);
  expect(stateOf(events.at(-1).value)).toBe("COMPLETED");
  expect(answerOf(await client.getTask({ id, tenant: "" }))).toContain("refund ok for a1");
  expect(team.bank.calls("refund")).toHaveLength(1);
  await expect(client.resubscribeTask({ id, tenant: "" }).next()).rejects.toThrow(/has ended/);
  const { tasks } = await client.listTasks(ListTasksRequest.fromJSON({}));
  expect(tasks.map((task) => task.id)).toEqual([id, later.id]);
});

test("cancelling on another replica withdraws a card, and ends a task that had not begun", async () => {
  const { team, url, card } = await startWithClients();
  const [near, far] = [await a2aClient(url), await a2aClient((await team.addBot({}, "ingress")).url)];
  const begin = async (text) =>
    (await near.sendMessage(message(text, { returnImmediately: true, contextId: "c" }))) as Task;
  const cancel = async ({ id }) => stateOf(await far.cancelTask({ id } as any));
  const gated = await begin(REFUND);
  await card();
  expect([await cancel(gated), await cancel(gated)]).toEqual(["CANCELED", "CANCELED"]);

  const slow = gate();
  team.bank.handlers.balance = () => slow.opened;
  await begin("run bank.balance account=a1");
  await until(() => team.bank.calls("balance").length);
  expect(await cancel(await begin(REFUND))).toBe("CANCELED");
  slow.open();
  await team.settled();
  expect(team.slack.messages(OPS).map(textOf)).toEqual([expect.stringContaining("Withdrawn")]);
});

test("version 0.3 is spoken, and bad requests get the protocol's errors", async () => {
  const { url } = await startWithClients({ editor: { limit: { max: 3, per: "1h" } } });
  let sent = 0;
  const rpc = async (method, params, headers?) => {
    const { status, body } = await post(`${url}/a2a`, { method, params }, headers);
    return { status, ...JSON.parse(body.trim().split("data: ").at(-1)) };
  };
  const saying = (text, part: any = { kind: "text", text }) => ({
    message: { kind: "message", messageId: `m${sent++}`, role: "user", parts: [part] },
  });

  const { result } = await rpc("message/send", saying("run bank.balance account=a1\r\n"));
  expect(result).toMatchObject({ kind: "task", status: { state: "completed" } });
  expect((await rpc("tasks/get", { id: result.id })).result.artifacts[0].parts[0].text).toContain(
    "balance ok",
  );
  expect((await rpc("message/stream", saying("tools"))).result.status.state).toBe("completed");
  expect((await rpc("message/send", saying("pause"))).result.status).toMatchObject({
    state: "failed",
    message: { parts: [{ text: "Only a person can do this." }] },
  });

  const refusals = await Promise.all([
    rpc("message/send", saying(" ")),
    rpc("message/send", saying("x".repeat(100_001))),
    rpc("message/send", saying("", { kind: "file", file: { uri: `${url}/healthz` } })),
    rpc("SubscribeToTask", { id: "none" }),
    rpc("ListTasks", { pageSize: 0 }),
    rpc("ListTasks", { pageToken: "2" }),
    rpc("GetTask", { id: result.id }, { "A2A-Version": "2.0" }),
    rpc("CreateTaskPushNotificationConfig", { taskId: result.id, url }),
  ]);
  expect(refusals.map(({ error }) => error.code)).toEqual([
    -32602, -32602, -32005, -32001, -32602, -32602, -32009, -32003,
  ]);
  expect(await rpc("message/send", saying("tools"))).toMatchObject({
    status: 429,
    error: { message: expect.stringMatching(/rate limit/) },
  });
});

test("a task that was trimmed from its thread is not found, and its message does not run again", async () => {
  const { team, url } = await startWithClients({ config: { retention: "2d" }, editor: { wait: "5s" } });
  const client = await a2aClient(url);
  const setBack = lateClock();
  const sent = [];
  for (const hoursAgo of [60, 20, 0]) {
    setBack(hoursAgo * 3_600_000);
    const asked = message("run bank.balance account=a1", { contextId: "long" });
    sent.push({ asked, id: ((await client.sendMessage(asked)) as Task).id });
    await team.settled();
  }
  const [lost, ...kept] = sent;
  await expect(client.getTask({ id: lost.id, tenant: "" })).rejects.toThrow(/no longer kept/);
  await expect(client.sendMessage(lost.asked)).rejects.toThrow(/no longer kept/);
  expect((await client.listTasks(ListTasksRequest.fromJSON({}))).tasks.map(({ id }) => id)).toEqual(
    kept.map(({ id }) => id).reverse(),
  );
  expect(team.bank.calls("balance")).toHaveLength(3);
});

test("the address may end in a slash, a wrong content type has its own code, and the card can be cached", async () => {
  const { url } = await startWithClients();
  const list = { method: "ListTasks", params: {} };
  expect(JSON.parse((await post(`${url}/a2a/`, list)).body).result).toBeDefined();
  const refused = await post(`${url}/a2a`, list, { "content-type": "text/plain" });
  expect(JSON.parse(refused.body).error.code).toBe(-32_005);

  const address = `${url}/.well-known/agent-card.json`;
  const { headers } = await fetch(address);
  expect(headers.get("cache-control")).toBe("public, max-age=300");
  expect((await withToken(OTHER)(address)).headers.get("cache-control")).toContain("private");
  const again = (more = {}) => fetch(address, { headers: { "if-none-match": headers.get("etag"), ...more } });
  expect([(await again()).status, (await again({ "A2A-Version": "1.0" })).status]).toEqual([304, 200]);
});

test("a task lists the writes that ran unasked, even if it fails", async () => {
  const refund = call("bank.refund", { account: "a1", amount: 5 });
  const { url } = await startWithClients({
    config: { rules: [{ id: "small", tools: "bank.refund", requesters: "client", decision: "allow" }] },
    script: [refund, say("Refunded."), refund, { error: { code: 400 } }],
  });
  const client = await a2aClient(url);
  const line = "Ran without asking: `bank.refund` once, under rule `small`";
  const done = (await client.sendMessage(message("Refund a1."))) as Task;
  expect(done.artifacts[0].parts.map(({ content }) => content.value)).toEqual(["Refunded.", line]);
  const failed = (await client.sendMessage(message("Refund a1."))) as Task;
  expect([stateOf(failed), failed.status.message.parts[0].content.value]).toEqual([
    "FAILED",
    expect.stringContaining(line),
  ]);
});
