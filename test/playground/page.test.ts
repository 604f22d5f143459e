import { chromium } from "playwright-core";
import { CHROMIUM as executablePath } from "../support/scratch.ts";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { ALICE, connectBolt, input, modal, open, option, section } from "./connect.ts";
import { card, report } from "./sample-blocks.ts";

describe.runIf(executablePath)("in a browser", () => {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath });
  });
  afterAll(() => browser.close());

  async function visit(url) {
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    await page.goto(url);
    return page;
  }

  test("a suggestion brings a card, which another person edits in a form", async () => {
    const run = vi.fn(async () => {});
    const suggestions = [{ label: "Tidy up", text: "@countersign tidy", channel: "#ops" }];
    // A control must run even if the user cannot see its channel.
    const controls = [{ label: "Restart", channel: "#private", run }];
    const { playground } = await open({ page: { suggestions, controls } });
    const { bodies } = await connectBolt(playground, (app) => {
      app.event("app_mention", ({ event, say }) => say({ thread_ts: event.ts, text: "card", blocks: card }));
      app.action("Edit", async ({ ack, body, client }) => {
        await ack();
        await client.views.open({ trigger_id: body.trigger_id, view: modal(input("path")) });
      });
      app.view("form", ({ ack }) => ack());
    });
    const page = await visit(playground.url);
    const press = (name) => page.getByRole("button", { name }).click();

    await press("Tidy up");
    await page.getByRole("log", { name: "Replies" }).getByText("Approval needed").waitFor();
    await page.getByRole("combobox", { name: "Acting as" }).selectOption("U0BOB");
    await press("Edit");
    await press("Save");
    await page.getByText("Please complete this required field.").waitFor();
    await page.getByRole("textbox", { name: "path" }).fill("b.txt");
    await press("Save");
    await page.getByRole("dialog").waitFor({ state: "hidden" });
    await press("Restart");

    expect(bodies.find(({ type }) => type === "view_submission")).toMatchObject({
      user: { id: "U0BOB" },
      view: { state: { values: { path: { value: { value: "b.txt" } } } } },
    });
    await expect.poll(() => run).toHaveBeenCalledOnce();
  });

  test("blocks are drawn, and text never becomes markup", async () => {
    const { playground, client } = await open();
    const { bodies } = await connectBolt(playground, (app) => app.action(/./, ({ ack }) => ack()));
    const markup = '<b id="made">bold</b> [a](javascript:void0) <javascript:void0|b>';
    const blocks = [...report, section(markup), { type: "markdown", text: markup }];
    const { ts } = await client.chat.postMessage({ channel: "C0OPS", text: "report", blocks });
    const page = await visit(
      (await client.chat.getPermalink({ channel: "C0OPS", message_ts: ts })).permalink,
    );
    const thread = page.getByRole("log", { name: "Replies" });

    await thread.getByRole("img", { name: "Margins as bar" }).waitFor();
    expect(await thread.getByRole("cell").allTextContents()).toEqual(["Acme", "$94.9B", "Globex", "$8.1B"]);
    expect(await thread.getByText('<b id="made">').count()).toBe(2);
    expect(await page.locator('#made, [href^="javascript"]').count()).toBe(0);

    await thread.getByRole("checkbox", { name: "B" }).check();
    await thread.getByRole("button", { name: "Go" }).click();
    const stateAtGo = () => bodies.find(({ actions }) => actions?.[0].action_id === "Go")?.state.values ?? {};
    await expect
      .poll(() => Object.values(stateAtGo()))
      .toMatchObject([{ pick: { selected_options: [option("b")] } }]);
  });

  test("the composer completes names and sends files, and the page outlives a restart", async () => {
    const { playground, slack } = await open();
    const page = await visit(`${playground.url}/?channel=C0OPS`);
    const composer = page.getByRole("textbox", { name: "Message" });
    await page.getByText("Bot not connected").waitFor();
    await page
      .locator("main [type=file]")
      .setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("hi") });
    await composer.fill("@cou");
    await composer.press("Enter");
    await composer.press("Enter");
    await expect
      .poll(() => slack.messages("C0OPS"))
      .toMatchObject([{ text: "<@U0BOT>", files: [{ name: "a.txt", size: 2 }] }]);

    await playground.close();
    await page.getByText("Reconnecting").waitFor();
    const next = await open({ port: Number(new URL(playground.url).port) });
    await next.client.chat.postEphemeral({ ...ALICE, user: "U0BOB", text: "For Bob" });
    await next.client.chat.postEphemeral({ ...ALICE, text: "For Alice" });
    await page.getByText("For Alice").waitFor();
    expect(await page.getByText("Only visible to you").count()).toBe(1);
  });
});
