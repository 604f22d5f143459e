import { expect, test } from "vitest";
import { DAN, OPS, startTeam } from "../support/team.ts";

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
