import { join } from "node:path";
import { readdirSync, readFileSync } from "node:fs";
import { chromium } from "playwright-core";
import { emojify } from "../../src/playground/page/public/render/emoji.js";
import { CHROMIUM as executablePath, inRepository, scratchFolder } from "../support/scratch.ts";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { ALICE, connectBolt, input, modal, open, option, section } from "./connect.ts";
import { card, report } from "./sample-blocks.ts";

test("the page can draw every emoji that the bot writes", () => {
  const codes = readdirSync(inRepository("src"), { recursive: true, encoding: "utf8" })
    .filter((file) => /^(?:doors\/slack|features|present)\/.*\.ts$/.test(file))
    .flatMap(
      (file) =>
        readFileSync(inRepository(`src/${file}`), "utf8").match(/(?<=["` ]):[a-z_]{2,}\d?:(?=["` ])/g) ?? [],
    );
  expect(codes).toContain(":scissors:");
  expect(codes.filter((code) => emojify(code) === code)).toEqual([]);
});

describe.runIf(executablePath)("in a browser", () => {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath });
  });
  afterAll(() => browser.close());

  async function visit(url, options?) {
    const page = await browser.newPage(options);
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
    const page = await visit(playground.pageUrl);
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
    await page.getByText("Open the whole address").waitFor();
    const permalink = page.url();
    await page.goto(playground.pageUrl);
    await page.goto(permalink);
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
    const stateFile = join(scratchFolder(), "state.json");
    const { playground, slack } = await open({ stateFile });
    const page = await visit(`${playground.pageUrl}&channel=C0OPS`);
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
    const next = await open({ stateFile, port: Number(new URL(playground.url).port) });
    await next.client.chat.postEphemeral({ ...ALICE, user: "U0BOB", text: "For Bob" });
    await next.client.chat.postEphemeral({ ...ALICE, text: "For Alice" });
    await page.getByText("For Alice").waitFor();
    expect(await page.getByText("Only visible to you").count()).toBe(1);

    await next.playground.close();
    await open({ port: Number(new URL(playground.url).port) });
    await page.getByText("Open the whole address").waitFor();
  });

  test("a draft stays with its person and place, a link keeps the person, and the keyboard follows a thread", async () => {
    const { playground, client } = await open();
    const { ts } = await client.chat.postMessage({ channel: "C0FINANCE", text: "The target" });
    const { permalink } = await client.chat.getPermalink({ channel: "C0FINANCE", message_ts: ts });
    await client.chat.postMessage({ channel: "C0OPS", text: `<${permalink}|Go there>` });
    const page = await visit(`${playground.pageUrl}&channel=C0OPS`);
    const [composer, reply] = ["Message", "Reply"].map((name) => page.getByRole("textbox", { name }));
    const actingAs = page.getByRole("combobox", { name: "Acting as" });
    const focused = () => page.locator(":focus").getAttribute("aria-label");
    const draftIn = async (place, text) => {
      await page.getByRole("navigation").getByRole("button", { name: place }).click();
      await page.getByRole("heading", { level: 1, name: place }).waitFor();
      await expect.poll(() => composer.inputValue()).toBe(text);
    };

    await draftIn("Countersign", "");
    await composer.fill("my salary");
    await draftIn("ops", "");
    await draftIn("Countersign", "my salary");
    await actingAs.selectOption("U0BOB");
    await draftIn("Countersign", "");

    await draftIn("ops", "");
    await page.getByRole("link", { name: "Go there" }).click();
    await page.getByRole("log", { name: "Replies" }).getByText("The target").waitFor();
    expect([await actingAs.inputValue(), await focused()]).toEqual(["U0BOB", "Reply"]);
    await page.keyboard.press("Escape");
    await reply.waitFor({ state: "hidden" });
    expect(await focused()).toBe("Message");
    await page.getByRole("button", { name: "Skip to the message box" }).press("Enter");
    expect(await focused()).toBe("Message");
  });

  test("on a phone the sidebar is a menu, a wide table says so and keeps its labels, and Stop stays in sight", async () => {
    const controls = [{ label: "Ship", channel: "#ops", note: "Shipped.", run: async () => {} }];
    const { playground, client, slack } = await open({ page: { controls } });
    const question = await slack.say({ user: "U0ALICE", channel: "C0OPS", text: "margins?" });
    const cells = (label) => [label, ...Array.from({ length: 9 }, (_, year) => `FY${2016 + year}`)];
    const rows = ["Period", "Revenue"].map((label) =>
      cells(label).map((text) => ({ type: "raw_text", text })),
    );
    await client.chat.postMessage({ channel: "C0OPS", text: "table", blocks: [{ type: "table", rows }] });
    const page = await visit(`${playground.pageUrl}&channel=C0FINANCE`, {
      viewport: { width: 390, height: 700 },
    });
    const inSight = async (locator) => {
      const { x, y, width, height } = await locator.boundingBox();
      return x >= 0 && y >= 0 && x + width <= 390 && y + height <= 700;
    };

    await page.getByRole("button", { name: "Menu" }).click();
    await page.getByRole("button", { name: "Ship" }).click();
    await page.getByText("Shipped.").waitFor();
    await page.getByRole("navigation").waitFor({ state: "hidden" });

    const more = page.getByRole("button", { name: "More columns" });
    await more.waitFor();
    await page.getByRole("cell", { name: "FY2024" }).scrollIntoViewIfNeeded();
    await page.getByRole("region", { name: "Table" }).evaluate((table) => table.scrollTo(9999, 0));
    await more.waitFor({ state: "hidden" });
    expect(await inSight(page.getByRole("cell", { name: "Revenue" }))).toBe(true);

    const stop = { type: "button", action_id: "stop", text: { type: "plain_text", text: "Stop" } };
    const chunks = [
      { type: "blocks", blocks: [{ type: "actions", elements: [stop] }] },
      { type: "markdown_text", text: "A line.\n\n".repeat(100) },
    ];
    const recipient = { recipient_user_id: "U0ALICE", recipient_team_id: "T0PLAY" };
    await client.apiCall("chat.startStream", {
      channel: "C0OPS",
      thread_ts: question.ts,
      chunks,
      ...recipient,
    });
    await page.getByRole("button", { name: "1 reply" }).click();
    await expect.poll(() => inSight(page.getByRole("button", { name: "Stop" }))).toBe(true);
    await page.getByRole("log", { name: "Replies" }).evaluate((log) => log.scrollTo(0, 600));
    expect(await inSight(page.getByRole("button", { name: "Stop" }))).toBe(true);
  });
});
