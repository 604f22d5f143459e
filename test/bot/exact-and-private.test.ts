import { expect, onTestFinished, test, vi } from "vitest";
import { mapText } from "../../src/core/json.ts";
import { say } from "../support/gemini-stand-in.ts";
import { ALICE, buttonsOf, DAN, OPS, startTeam, textOf, until } from "../support/team.ts";

test("code and addresses arrive exact, keep their formatting, and ping nobody", async () => {
  const answer = [
    "Run `dig @192.0.2.53`, **then** open https://example.com/@ops or [the page](https://example.com/@here).",
    "3. `echo '<!channel>' <@U0BOB>`\n   - `[ ![a] ]` @here\n4. ![graph](https://example.com/a.png) [no address](http://[)",
    "> ```\n> curl -d @body.json\n> ```",
    "| who | how |\n|---|---|\n| @sre | `ssh @bastion` |",
  ].join("\n\n");
  const team = await startTeam({ script: [say(answer)] });
  const question = await team.ask("how? See https://example.com/@ops and https://example.com/@here");
  const reply = await team.said(question, /dig/);
  const sent = JSON.stringify(reply.blocks);
  expect([reply.pings, reply.unfurls, sent.includes("\u200b")]).toEqual([[], false, false]);
  for (const code of [
    "dig @192.0.2.53",
    "echo '<!channel>' <@U0BOB>",
    "[ ![a] ]",
    "curl -d @body.json",
    "ssh @bastion",
  ])
    expect(textOf(reply)).toContain(code);
  expect(reply.blocks[0].elements[0].elements).toEqual(
    expect.arrayContaining([
      { type: "text", text: "dig @192.0.2.53", style: { code: true } },
      { type: "text", text: "then", style: { bold: true } },
      { type: "link", url: "https://example.com/@ops" },
      { type: "link", url: "https://example.com/@here", text: "the page" },
    ]),
  );
  expect(reply.blocks[1].elements).toMatchObject([{ offset: 2 }, { indent: 1 }, { offset: 3 }]);
});

test("keys that are masked alike all stay", () => {
  expect(mapText({ a: 1, b: 2 }, () => "[masked]")).toEqual({ "[masked]": 1, "[masked] (2)": 2 });
});

test("a slash command's private answer reaches its asker alone, whatever Slack refuses", async () => {
  const team = await startTeam({ script: [] });
  const type = async (text, channel = OPS) => {
    await team.slack.typeCommand({ user: DAN, channel, text });
    await team.settled();
    return team.told(DAN);
  };
  expect(await type("revoke 0123456789ab")).toMatch(/grant/);
  expect(await type("remember that I am interviewing")).toContain("I am interviewing");
  const [kept] = team.slack.ephemerals(DAN).slice(-1);
  // Only the response URL reaches a channel that the bot has not joined.
  expect(await type("help", "C0RANDOM")).toContain("run TOOLSET.TOOL");

  const real = globalThis.fetch;
  const refusing = vi
    .spyOn(globalThis, "fetch")
    .mockImplementation(async (url, options) =>
      (url instanceof Request ? url.url : url.toString()).includes("/respond/")
        ? new Response("expired_url", { status: 404 })
        : real(url, options),
    );
  onTestFinished(() => refusing.mockRestore());
  expect(await type("memories")).toMatch(/For you[^]*I am interviewing/);
  expect(await type("new")).toContain("Starting afresh");
  team.slack.fail("chat.postEphemeral", { error: "restricted_action" });
  await type("grants");
  expect(team.slack.messages(team.slack.dm(DAN)).map(textOf)).toEqual(["No live grant concerns you."]);
  await team.click(DAN, kept, "Forget");
  expect(textOf(team.slack.messages(team.slack.dm(DAN)).at(-1))).toContain("I have forgotten");
  expect(team.slack.messages(OPS)).toEqual([]);
});

test("a card is redrawn after any error that is not known to last, and giving up is logged", async () => {
  const team = await startTeam();
  const passing = [
    "update_failed",
    "external_channel_migrating",
    "rate_limited",
    "team_added_to_org",
    "org_login_required",
    "never_seen_before",
  ];
  for (const [amount, error] of passing.entries()) {
    const card = await team.refundCard(`account=a amount=${amount + 1}`);
    await team.settled();
    team.slack.fail("chat.update", { error });
    await team.click(ALICE, card, "Deny");
    await until(() => buttonsOf(team.current(card)).length === 0);
  }
  const gaveUp = () => team.logs.filter(({ message }) => message.startsWith("gave up"));
  expect(gaveUp()).toEqual([]);

  const card = await team.refundCard();
  team.slack.fail("chat.update", { error: "edit_window_closed" });
  await team.click(ALICE, card, "Deny");
  expect(gaveUp()).toMatchObject([{ cause: expect.stringContaining("edit_window_closed") }]);
});
