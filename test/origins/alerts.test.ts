import { expect, test } from "vitest";
import { startOnCall } from "../oncall/stage.ts";
import { call, say } from "../support/gemini-stand-in.ts";
import { isCard, textOf } from "../support/team.ts";

test("an alert is an origin, and is not untrusted text for a person who asks under it", async () => {
  const refund = call("bank.refund", { account: "acct-77", amount: 12 });
  const rules = [{ tools: ["bank.refund"], decision: "allow" }];
  const team = await startOnCall({
    script: [refund, call("bank.refund", { account: "acct-77", amount: 3 }), say("Done.")],
    config: { rules },
  });
  const alert = await team.alert(undefined, undefined, "Overcharged acct-77");
  const [card] = team.replies(alert).filter(isCard).map(textOf);
  expect(card).toContain("acct-77 from the alert");
  expect(card).not.toContain("The request:");
  expect(await team.answerTo("refund them a little", { under: alert, channel: alert.channel })).toContain(
    "once, under rule 1",
  );
});
