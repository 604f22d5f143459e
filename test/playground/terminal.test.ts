import { PassThrough, Readable } from "node:stream";
import { expect, test } from "vitest";
import { chatInTerminal } from "../../src/playground/index.ts";
import { actions, button, connectBolt, input, modal, open, section } from "./connect.ts";

/** Pipes lines to a bot that does its work before it acks, apart from answering messages. */
async function chat(...lines) {
  const { playground, slack } = await open();
  const work = [];
  await connectBolt(playground, (app) => {
    app.message(({ event, client }) => {
      if (event.bot_id || event.subtype) return;
      const card = {
        channel: "U0BOB",
        text: "card",
        blocks: [section(`<@${event.user}> asks`), actions(button("Approve"), button("Edit"))],
      };
      const echo = {
        channel: event.channel,
        thread_ts: event.thread_ts ?? event.ts,
        text: `Heard ${event.text}\u001b[2J\u202e\r!`,
      };
      work.push(client.chat.postMessage(event.text === "move it" ? card : echo));
    });
    app.action("Approve", async ({ ack, body, respond }) => {
      await respond({ blocks: [body.message.blocks[0], section(`Approved by <@${body.user.id}>`)] });
      await ack();
    });
    app.action("Edit", async ({ ack, body, client }) => {
      await client.views.open({ trigger_id: body.trigger_id, view: modal(input("path")) });
      await ack();
    });
    app.view("form", async ({ ack, body, client, view }) => {
      await client.chat.postMessage({
        channel: body.user.id,
        text: `Now ${view.state.values.path.value.value}`,
      });
      await ack();
    });
    app.command("/countersign", ({ ack, command }) => ack(`Ran ${command.text}`));
  });
  async function settled() {
    await expect.poll(() => slack.unacked()).toBe(0);
    await Promise.all(work);
  }
  const output = new PassThrough({ encoding: "utf8" });
  await chatInTerminal(playground, { input: Readable.from([lines.join("\n")]), output, settled });
  return { slack, printed: output.read() };
}

test("lines go to one thread, and answers are printed without control characters", async () => {
  const { slack, printed } = await chat("one", "two", "/new", "three", "/quit", "four");
  expect(printed).toContain("alice> one\ncountersign:\n  Heard one!\nalice> two\n");
  expect(
    slack
      .messages(slack.dm("U0ALICE"))
      .map(({ reply_count }) => reply_count)
      .filter(Boolean),
  ).toEqual([3, 1]);
});

test("a card that went to someone else is pressed as them", async () => {
  const { printed } = await chat("move it", "/approve", "/as bob", "/approve");
  expect(printed).toBe(`alice> move it
countersign (to bob):
  @alice asks
  [Approve] [Edit]
alice> /approve
alice sees no "approve" button. If it went to someone else, switch with /as NAME.
alice> /as bob
bob> /approve
countersign (edited):
  Approved by @bob
`);
});

test("forms and the slash command work, and mistakes are explained", async () => {
  const { printed } = await chat(
    "move it",
    "/as bob",
    "/click edit",
    "/submit",
    "/set path a b",
    "/submit",
    "/countersign tools",
    "/as zed",
    "/dance",
  );
  for (const part of [
    "/set path VALUE",
    "path: Please complete",
    "Now a b",
    "(only visible to bob):\n  Ran tools",
    "Choose from: alice",
    "no command /dance",
  ])
    expect(printed).toContain(part);
});
