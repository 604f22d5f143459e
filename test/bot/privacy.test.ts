import { expect, test } from "vitest";
import { lastHeard, say } from "../support/gemini-stand-in.ts";
import { ALICE, BOB, CAROL, DAN, OPS, startTeam, textOf } from "../support/team.ts";

const PRIVATE = "C0PRIVATE";

test("the approval channel's copy of a private call names only its tool and people, and Details opens for those concerned", async () => {
  const preview = { tool: "bank.balance", args: { account: "{{account}}" } };
  const team = await startTeam({
    config: { approval_channel: "#approvals", rules: [{ tools: ["bank.refund"], preview }] },
  });
  const { slack } = team;
  const copyOf = async (channel) => {
    await team.answerTo("run bank.refund account=hush amount=5", { channel });
    return slack.messages("C0APPROVALS").at(-1);
  };
  const opened = async (user, copy, label = "Details") => {
    await team.click(user, copy, label);
    const view = JSON.stringify(slack.modal(user));
    await slack.closeModal(user);
    return view;
  };

  for (const channel of [slack.dm(DAN), PRIVATE]) {
    const copy = await copyOf(channel);
    expect(textOf(copy)).toMatch(/bank.refund[^]*Asked by <@U0DAN>/);
    expect(JSON.stringify(copy)).not.toMatch(/hush|C0PRIVATE/);
    for (const user of [ALICE, DAN]) expect(await opened(user, copy)).toMatch(/hush[^]*balance ok/);
    for (const label of ["Details", "Edit…"])
      expect(await opened(CAROL, copy, label)).toMatch(/^(?!.*hush).*Only those/);

    slack.updateChannel(PRIVATE, { members: [DAN, CAROL, "U0BOT"] });
    expect((await opened(CAROL, copy)).includes("hush")).toBe(channel === PRIVATE);
    slack.updateChannel(PRIVATE, { members: [DAN, "U0BOT"] });

    await team.click(BOB, copy, "Give a reason and deny…");
    await slack.submit({ user: BOB, values: { reason: "hush is frozen" } });
    await team.settled();
    expect(JSON.stringify(team.current(copy))).toMatch(/^(?!.*hush).*Denied by/);
  }
  const open = await copyOf(OPS);
  expect(textOf(open)).toContain("hush");
  expect(await opened(CAROL, open)).toContain("hush");
});

test("revoking a grant elsewhere does not say what it was for", async () => {
  const team = await startTeam({ config: { rules: [{ tools: ["bank.refund"], grant: "1h" }] } });
  await team.answerTo("run bank.refund account=a amount=5", { channel: PRIVATE });
  await team.click(ALICE, team.slack.messages(team.slack.dm(ALICE))[0], "Allow here for 1 hour");
  const id = (await team.audit()).find(({ type }) => type === "grant").detail.grant;
  expect(await team.answerTo(`revoke ${id}`)).toBe("Revoked.");
});

test("in a direct message, a reply under an older thread tells the model which thread it is in", async () => {
  const team = await startTeam({
    script: (request) => say(`About ${/order \d+/.exec(lastHeard(request))?.[0]}.`),
  });
  const channel = team.slack.dm(DAN);
  const ask = async (text, under?) => {
    const message = await team.ask(text, { channel, under });
    await team.settled();
    return message;
  };
  const heard = () => lastHeard(team.model.requests.at(-1));
  const first = await ask("look at order 17");
  const memory = await ask("remember that I like tea");
  await ask("look at order 99");
  expect(heard()).not.toContain("reply");

  await ask("yes, refund it", first);
  expect(heard()).toMatch(/yes, refund it\n.*reply in the thread.*"look at order 17"[^]*About order 17/);
  expect(heard()).not.toContain("order 99");
  await ask("why?", memory);
  expect(heard()).toContain("have not been shown");
  await ask("new");
  await ask("and again", first);
  expect(heard()).toMatch(/^(?![^]*order 17)[^]*have not been shown/);
});

test('"*" leaves out a channel that is shared with another organisation, and naming it lets it in', async () => {
  const team = await startTeam({ config: { admins: [DAN] } });
  team.slack.updateChannel(OPS, { shared: true });
  const balance = "run bank.balance account=a1";
  expect(await team.answerTo(balance)).toBe("");
  await team.slack.command({ user: DAN, channel: OPS, text: balance });
  await team.settled();
  const told = JSON.stringify(team.slack.ephemerals(DAN));
  expect(told).toContain("shared with another organisation");
  expect((await team.audit()).map(({ type }) => type)).toEqual(["refused_request", "refused_request"]);
  expect(await team.answerTo("pause")).toContain("paused");

  await team.restart({ helper: { channels: ["*", "#ops"] } });
  expect(await team.answerTo(balance)).toContain("balance ok");
});
