import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { ALICE, connectBolt, input, modal, open } from "./connect.ts";
import { card } from "./sample-blocks.ts";

/** Recordings of real Slack traffic. They belong to other projects, so they stay outside this one. */
const SAMPLES = new URL("../../../shared/data/slack/", import.meta.url);

/** The app chooses what is inside these. */
const FREE_FORM = new Set(["blocks", "values", "text", "title", "submit", "close"]);

const kindOf = (value) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

/** The paths at which `ours` lacks something that the recording has, or has another type. */
function differences(recorded, ours, path = "") {
  if (kindOf(recorded) !== kindOf(ours)) return [path];
  if (typeof recorded !== "object" || !recorded || FREE_FORM.has(path.split(".").at(-1))) return [];
  return Object.keys(recorded).flatMap((key) => differences(recorded[key], ours[key], `${path}.${key}`));
}

async function converse() {
  const { playground, slack, client } = await open();
  const { bodies } = await connectBolt(playground, (app) => {
    app.action(/./, ({ ack }) => ack());
    app.command("/countersign", ({ ack }) => ack());
    app.view("form", ({ ack }) => ack());
  });
  async function received(action, matches: (body) => unknown = (body) => !body.event) {
    const from = bodies.length;
    await action();
    await expect.poll(() => bodies.slice(from).some(matches)).toBe(true);
    return bodies.slice(from).find(matches);
  }
  const say = (more) => () => slack.say({ ...ALICE, text: "<@U0BOT> hi", ...more });
  const event = (kind) => (body) => (body.event?.subtype ?? body.event?.type) === kind;

  const mention = await received(say({}), event("app_mention"));
  const { channel, ts } = mention.event;
  const post = { channel, thread_ts: ts, text: "card", blocks: card };
  const press = (message) => () => slack.click({ ...ALICE, message, label: "Approve" });
  await expect.poll(() => slack.unacked()).toBe(0);
  const dm = await received(say({ channel: slack.dm("U0ALICE") }), event("message"));
  const reply = await received(say({ threadTs: ts }), event("message"));
  const botPost = await received(
    () => client.chat.postMessage(post),
    (body) => body.event?.bot_id,
  );
  const click = await received(press(slack.message(channel, botPost.event.ts)));
  await client.views.open({
    trigger_id: click.trigger_id,
    view: { ...modal(input("a")), close: modal().title },
  });
  const submission = await received(() => slack.submit({ ...ALICE, values: { a: "b" } }));
  await client.chat.postEphemeral({ ...post, ...ALICE });
  const ephemeralClick = await received(press(slack.ephemerals("U0ALICE")[0]));
  const command = await received(() => slack.command({ ...ALICE, text: "" }));
  await slack.edit({ channel, ts, text: "once" });
  const edit = await received(
    () => slack.edit({ channel, ts, text: "twice" }),
    (body) => body.event?.message?.text === "twice",
  );
  return { mention, dm, reply, botPost, click, submission, ephemeralClick, command, edit };
}

describe.runIf(existsSync(SAMPLES))("beside recordings of real Slack", () => {
  test("our payloads have every field, with the same type", async () => {
    const ours = await converse();
    const recorded = (name) => JSON.parse(readFileSync(new URL(`${name}.json`, SAMPLES), "utf8"));
    const [threads, modals] = [recorded("mentions-and-threads"), recorded("modals")];
    const recordings = {
      mention: modals.mention,
      dm: recorded("dm").directDM,
      reply: threads.followUp,
      botPost: threads.promptMessage,
      click: threads.buttonAction,
      submission: modals.viewSubmission,
      ephemeralClick: modals.ephemeralAction,
      command: recorded("slash-commands").slashCommand,
      edit: recorded("message-changed"),
    };
    expect(differences(recordings, ours)).toEqual([]);
  });
});
