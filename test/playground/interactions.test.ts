import { expect, test } from "vitest";
import { textOf } from "../../src/playground/index.ts";
import {
  actions,
  ALICE,
  button,
  connectBolt,
  input,
  modal,
  open,
  option,
  outcome,
  section,
} from "./connect.ts";
import { card, report } from "./sample-blocks.ts";

const { user, channel } = ALICE;

async function withMessage(blocks = card, listen = (_app) => {}) {
  const { playground, slack, client } = await open();
  const { bodies } = await connectBolt(playground, (app) => {
    app.action(/./, ({ ack }) => ack());
    app.command("/countersign", ({ ack }) => ack());
    listen(app);
  });
  const { ts } = await client.chat.postMessage({ channel, text: "card", blocks });
  const message = slack.message(channel, ts);
  async function click(target) {
    await slack.click({ user, message, ...target });
    return bodies.findLast(({ type }) => type === "block_actions");
  }
  const trigger = async () => (await click({ label: "Edit" })).trigger_id;
  return { slack, client, bodies, message, click, trigger };
}

test("a click on a stale card carries what the card said then", async () => {
  const { client, message, click } = await withMessage();
  await client.chat.update({ channel, ts: message.ts, text: "Settled" });
  expect(await click({ label: "Approve" })).toMatchObject({
    message: { text: "card" },
    actions: [{ value: "a1" }],
  });
});

test("a click with no app to hear it is not acked, and a wrong label lists the right ones", async () => {
  const { slack } = await open();
  const message = await slack.postAsApp({ botId: "B1", channel, blocks: card });
  expect(await slack.click({ user, message, label: "Deny" })).toEqual({ acked: false });
  await expect(slack.click({ user, message, label: "Nope" })).rejects.toThrow("Approve, Deny, Edit");
  await expect(slack.say({ user, channel: "C0PRIVATE", text: "hi" })).rejects.toThrow("not a member");
});

test("what a person ticked goes along with their own next click only", async () => {
  const { click } = await withMessage(report);
  const ticked = ({ state }) => Object.values<any>(state.values)[0].pick.selected_options;
  await click({ actionId: "pick", selected: ["b"] });
  expect(ticked(await click({ label: "Go" }))).toEqual([option("b")]);
  expect(ticked(await click({ label: "Go", user: "U0BOB" }))).toEqual([]);
});

test("a response URL works five times, for half an hour", async () => {
  const { slack, bodies, message, click } = await withMessage();
  const answer = async ({ response_url }) =>
    (await fetch(response_url, { method: "POST", body: '{"text":"hi"}' })).text();
  await slack.command({ ...ALICE, text: "help" });
  const command = bodies.find((body) => body.command);
  const answers = [];
  while (answers.length < 6) answers.push(await answer(command));
  expect(answers).toEqual(["ok", "ok", "ok", "ok", "ok", "used_url"]);
  expect(slack.ephemerals(user)).toHaveLength(5);

  const clicked = await click({ label: "Deny" });
  await answer(clicked);
  expect(textOf(slack.message(channel, message.ts))).toBe("hi");
  slack.advanceClock(31 * 60_000);
  expect(await answer(clicked)).toBe("expired_url");
});

test("a trigger opens one modal within three seconds, and three modals stack", async () => {
  const { slack, client, trigger } = await withMessage();
  const view = modal(section("Hi"));
  const [first, late] = [await trigger(), await trigger()];
  expect(await outcome(client.views.open({ trigger_id: first, view }))).toBe("ok");
  expect(await outcome(client.views.open({ trigger_id: first, view }))).toBe("exchanged_trigger_id");
  slack.advanceClock(3001);
  expect(await outcome(client.views.open({ trigger_id: late, view }))).toBe("expired_trigger_id");

  const push = async () => outcome(client.views.push({ trigger_id: await trigger(), view }));
  expect([await push(), await push(), await push()]).toEqual(["ok", "ok", "push_limit_reached"]);
  expect(await outcome(client.views.update({ view_id: slack.modal(user).id, hash: "old", view }))).toBe(
    "hash_conflict",
  );
});

test.each([
  ["inputs without submit", { ...modal(input("a")), submit: undefined }, "invalid_arguments"],
  ["long private metadata", { ...modal(), private_metadata: "x".repeat(3001) }, "invalid_arguments"],
  ["a Markdown block", modal({ type: "markdown", text: "a" }), "invalid_arguments"],
  ["over 250 kB", modal(...Array(90).fill(section("x".repeat(3000)))), "view_too_large"],
])("a modal with %s is refused", async (_name, view, error) => {
  const { client, trigger } = await withMessage();
  expect(await outcome(client.views.open({ trigger_id: await trigger(), view }))).toBe(error);
});

test("a form stays open until Slack and the app both accept it", async () => {
  const { slack, client, bodies, trigger } = await withMessage(card, (app) =>
    app.view("form", ({ ack, view }) =>
      ack(
        view.state.values.name.value.value === "bad"
          ? { response_action: "errors", errors: { name: "No" } }
          : undefined,
      ),
    ),
  );
  const view = modal(
    input("name"),
    input("count", { type: "number_input", is_decimal_allowed: false, initial_value: "2" }),
    input("force", { type: "checkboxes", options: [option("yes")] }, { optional: true }),
  );
  await client.views.open({ trigger_id: await trigger(), view });

  expect(Object.keys((await slack.submit({ user, values: { count: "1.5" } })).errors)).toEqual([
    "name",
    "count",
  ]);
  expect((await slack.submit({ user, values: { name: "bad" } })).errors).toEqual({ name: "No" });
  expect(await slack.submit({ user, values: { name: "good", force: true } })).toEqual({});
  expect(slack.modal(user)).toBeUndefined();
  expect(bodies.findLast((body) => body.view).view.state.values).toMatchObject({
    count: { value: { value: "2" } },
    force: { value: { selected_options: [option("yes")] } },
  });
});

test("App Home is published for the person who opens it, and its buttons work", async () => {
  const { slack, click } = await withMessage(card, (app) =>
    app.event("app_home_opened", ({ client, event }) =>
      client.views.publish({
        user_id: event.user,
        view: { type: "home", blocks: [actions(button("Revoke"))] },
      }),
    ),
  );
  await slack.openHome(user);
  await expect.poll(() => slack.home(user)).toBeDefined();
  expect(slack.home("U0BOB")).toBeUndefined();
  expect((await click({ message: undefined, view: slack.home(user), label: "Revoke" })).container.type).toBe(
    "view",
  );
});
