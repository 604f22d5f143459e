import { WebClient } from "@slack/web-api";
import { describe, expect, test } from "vitest";
import { textOf } from "../../src/playground/index.ts";
import { ALICE, clientOptions, open, outcome, section } from "./connect.ts";

const channel = "C0OPS";

describe("access", () => {
  test("each method wants its own kind of token", async () => {
    const { playground, client } = await open();
    const using = (token) => new WebClient(token, clientOptions(playground));
    expect(await outcome(using(undefined).auth.test())).toBe("not_authed");
    expect(await outcome(using("xoxb-wrong").auth.test())).toBe("invalid_auth");
    expect(await outcome(using(playground.env.SLACK_APP_TOKEN).auth.test())).toBe("not_allowed_token_type");
    expect(await outcome(client.apps.connections.open())).toBe("not_allowed_token_type");
    expect(await outcome(client.apiCall("admin.users.list"))).toBe("unknown_method");
  });

  test("scopes are reported and enforced", async () => {
    const { slack, client } = await open();
    slack.setScopes(["users:read"]);
    expect((await client.auth.test()).response_metadata.scopes).toEqual(["users:read"]);
    expect((await client.users.info({ user: "U0BOB" })).user.profile.email).toBeUndefined();
    await expect(client.conversations.history({ channel })).rejects.toMatchObject({
      data: { error: "missing_scope", needed: "channels:history" },
    });
  });

  test("the bot writes only where it may, and edits only its own messages", async () => {
    const { slack, client } = await open();
    const post = (to) => outcome(client.chat.postMessage({ channel: to, text: "hi" }));
    const { ts } = await slack.say({ ...ALICE, text: "mine" });
    slack.updateChannel("C0PRIVATE", { members: ["U0DAN"] });
    slack.updateChannel("C0FINANCE", { archived: true });

    expect(await post("C0RANDOM")).toBe("not_in_channel");
    expect(await post("C0PRIVATE")).toBe("channel_not_found");
    expect(await post("C0FINANCE")).toBe("is_archived");
    expect(await outcome(client.chat.update({ channel, ts, text: "no" }))).toBe("cant_update_message");
    expect(await outcome(client.chat.delete({ channel, ts: "1.000001" }))).toBe("message_not_found");
    expect((await client.chat.postMessage({ channel: "U0BOB", text: "hi" })).channel).toBe(slack.dm("U0BOB"));
  });
});

describe("messages", () => {
  test("long text is split when posted and refused when edited", async () => {
    const { slack, client } = await open();
    const { ts } = await client.chat.postMessage({ channel, text: "x".repeat(9000) });
    expect(slack.messages(channel).map(({ text }) => text.length)).toEqual([4000, 4000, 1000]);
    expect(await outcome(client.chat.update({ channel, ts, text: "x".repeat(4001) }))).toBe("msg_too_long");
    expect(await outcome(client.chat.postMessage({ channel, text: "a", markdown_text: "b" }))).toBe(
      "markdown_text_conflict",
    );
    expect(await outcome(client.chat.postMessage({ channel, text: "" }))).toBe("no_text");
  });

  test("an edit with text alone removes the blocks, and leaves earlier snapshots as they were", async () => {
    const { slack, client } = await open();
    const { ts } = await client.chat.postMessage({ channel, text: "a", blocks: [section("Before")] });
    const before = slack.messages(channel);
    await client.chat.update({ channel, ts, text: "After" });
    expect([...before, ...slack.messages(channel)].map(textOf)).toEqual(["Before", "After"]);
  });

  test("replies are paged behind their parent, with metadata only on request", async () => {
    const { slack, client } = await open();
    const { ts } = await slack.say({ ...ALICE, text: "parent" });
    const metadata = { event_type: "reply", event_payload: { id: 1 } };
    for (const text of ["1", "2", "3"])
      await client.chat.postMessage({ channel, thread_ts: ts, text, metadata });
    const read = async (more) => (await client.conversations.replies({ channel, ts, ...more })).messages;

    const pages = [];
    for await (const page of client.paginate("conversations.replies", { channel, ts, limit: 2 }))
      pages.push(page.messages.map(({ text }) => text));
    expect(pages).toEqual([
      ["parent", "1", "2"],
      ["parent", "3"],
    ]);
    expect((await read({}))[1].metadata).toBeUndefined();
    expect(await read({ oldest: slack.messages(channel)[2].ts, include_all_metadata: true })).toMatchObject([
      { reply_count: 3 },
      { text: "3", metadata },
    ]);
  });

  test("history is newest first and leaves out replies and what was deleted", async () => {
    const { client } = await open();
    const post = (text, thread_ts?) => client.chat.postMessage({ channel, text, thread_ts });
    await post("reply", (await post("1")).ts);
    await client.chat.delete({ channel, ts: (await post("gone")).ts });
    await post("2");
    await post("3");
    const pages = [];
    for await (const page of client.paginate("conversations.history", { channel, limit: 2 }))
      pages.push(page.messages.map(({ text }) => text));
    expect(pages).toEqual([["3", "2"], ["1"]]);
  });

  test("a reaction is added once and removed once", async () => {
    const { slack, client } = await open();
    const reaction = { channel, timestamp: (await slack.say({ ...ALICE, text: "hi" })).ts, name: "eyes" };
    const outcomes = [];
    for (const verb of ["add", "add", "remove", "remove"])
      outcomes.push(await outcome(client.reactions[verb](reaction)));
    expect(outcomes).toEqual(["ok", "already_reacted", "ok", "no_reaction"]);
  });

  test("files go up through the upload flow and come down only with the token", async () => {
    const { playground, slack, client } = await open();
    const data = Buffer.from([0, 255, 13, 10]);
    await client.filesUploadV2({ channel_id: channel, filename: "chart.png", file: data });
    const [file] = slack.messages(channel)[0].files;
    const headers = { authorization: `Bearer ${playground.env.SLACK_BOT_TOKEN}` };

    expect(Buffer.from(await (await fetch(file.url_private, { headers })).arrayBuffer())).toEqual(data);
    expect((await fetch(file.url_private)).headers.get("content-type")).toBe("text/html");
  });
});

describe("streams", () => {
  async function openStream() {
    const { slack, client } = await open();
    const thread = { channel, thread_ts: (await slack.say({ ...ALICE, text: "hi" })).ts };
    const recipient = { recipient_user_id: "U0ALICE", recipient_team_id: "T0PLAY" };
    const { ts } = await client.chat.startStream({ ...thread, ...recipient, chunks: [words("Hello")] });
    const append = (...chunks) => outcome(client.chat.appendStream({ channel, ts, chunks }));
    return { slack, client, thread, ts, append };
  }
  const words = (text) => ({ type: "markdown_text", text });
  const task = (status, details) => ({ type: "task_update", id: "t", title: "Reading", status, details });

  test("chunks add up, and a repeated task appends its details", async () => {
    const { slack, client, ts, append } = await openStream();
    await append(words(" <!chan"), words("nel>"), task("in_progress", "a"), task("complete", "b"));
    await client.chat.stopStream({ channel, ts, blocks: [section("End")] });
    expect(textOf(slack.message(channel, ts))).toBe("Hello <!channel>\nReading\nab\nEnd");
    expect(slack.message(channel, ts).pings).toEqual(["channel"]);
    expect(await append(words("late"))).toBe("message_not_in_streaming_state");
  });

  test("Slack's rules for an open stream hold", async () => {
    const { client, thread, ts, append } = await openStream();
    expect(await outcome(client.chat.startStream(thread))).toBe("missing_recipient_user_id");
    expect(await outcome(client.chat.appendStream({ channel, ts, markdown_text: "a" }))).toBe(
      "streaming_mode_mismatch",
    );
    expect(await outcome(client.chat.update({ channel, ts, text: "a" }))).toBe("streaming_state_conflict");
    expect(await append(words("é".repeat(6000)))).toBe("msg_too_long");
    expect(await append(task("complete", "x".repeat(257)))).toBe("invalid_arguments");
  });

  test("a stream closes after five minutes, and an edit repairs it", async () => {
    const { slack, client, ts, append } = await openStream();
    slack.advanceClock(5 * 60_000);
    expect(await append(words("late"))).toBe("message_not_in_streaming_state");
    expect(await outcome(client.chat.update({ channel, ts, text: "Whole" }))).toBe("ok");
  });
});

describe("the directory", () => {
  test("additions join the sample workspace", async () => {
    const { client } = await open({
      workspace: {
        people: [{ id: "W123", name: "Eve" }],
        groups: [{ handle: "@sre" }, { id: "S9", members: ["W123"] }],
        channels: [{ name: "#deploys" }, { id: "C9" }],
      },
    });
    expect((await client.users.lookupByEmail({ email: "eve@example.com" })).user.id).toBe("W123");
    expect((await client.usergroups.list()).usergroups.map(({ id }) => id)).toEqual([
      "S0SRE",
      "S0LEGAL",
      "S9",
    ]);
    expect((await client.conversations.members({ channel: "C9" })).members).toContain("W123");
    expect((await client.users.conversations()).channels.map(({ name }) => name)).toEqual([
      "general",
      "ops",
      "alerts",
      "finance",
      "approvals",
      "deploys",
      "c9",
    ]);
  });

  test("people, groups and the plan can change", async () => {
    const { slack, client } = await open();
    slack.setGroup("@sre", ["U0DAN"]);
    slack.updatePerson("U0BOB", { deleted: true });
    expect((await client.usergroups.users.list({ usergroup: "S0SRE" })).users).toEqual(["U0DAN"]);
    expect(await outcome(client.conversations.open({ users: "U0BOB" }))).toBe("user_disabled");
    slack.setFreePlan(true);
    expect(await outcome(client.usergroups.list())).toBe("plan_upgrade_required");
  });
});

describe("pressure and faults", () => {
  test("posts are limited for each channel, after a burst", async () => {
    const { slack, client } = await open({ rateLimits: true });
    const post = (to = channel) => client.chat.postMessage({ channel: to, text: "hi" });
    const results = await Promise.allSettled(Array.from({ length: 20 }, () => post()));

    expect(results.filter(({ status }) => status === "fulfilled").length).toBeGreaterThanOrEqual(10);
    expect(results.find(({ status }) => status === "rejected")).toMatchObject({ reason: { retryAfter: 1 } });
    expect(await outcome(post("C0GENERAL"))).toBe("ok");
    slack.advanceClock(1000);
    expect(await outcome(post())).toBe("ok");
  });

  test("a fault can come before or after the call takes effect", async () => {
    const { slack, client } = await open();
    slack.fail("chat.postMessage", { status: 429, times: 2 });
    slack.fail("chat.postMessage", { status: 500, applied: true });
    slack.fail("chat.postMessage", { drop: true });
    slack.fail("chat.postMessage", { error: "is_archived", when: ({ text }) => text === "6" });
    for (const text of "123456") await outcome(client.chat.postMessage({ channel, text }));

    expect(slack.calls.map(({ error }) => error)).toEqual([
      "ratelimited",
      "ratelimited",
      "http_500",
      "drop",
      undefined,
      "is_archived",
    ]);
    expect(slack.messages(channel).map(textOf)).toEqual(["3", "5"]);
  });

  test("a call hangs until its fault is lifted", async () => {
    const { slack, client } = await open();
    const lift = slack.fail("auth.test", { hang: true });
    const hung = outcome(client.auth.test());
    await expect.poll(() => slack.calls[0]?.error).toBe("hang");
    lift();
    expect(await hung).toBe("slack_webapi_request_error");
  });

  test("the log of calls is bounded", async () => {
    const { slack, client } = await open({ callsKept: 2 });
    for (const text of "12345") await client.chat.postMessage({ channel, text });
    expect(slack.calls.map(({ args }) => args.text)).toEqual(["3", "4", "5"]);
  });
});
