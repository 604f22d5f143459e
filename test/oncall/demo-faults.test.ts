import { expect, onTestFinished, test } from "vitest";
import { startShop } from "../../examples/demo/shop/index.ts";
import { shopSettings } from "../support/shop-settings.ts";
import { startTeam, textOf, until } from "../support/team.ts";
import { ALERTS } from "./stage.ts";

test.for([
  ["dead database", "`postgres` cannot be reached", 3],
  ["slow dependency", "another service, `payments`", 1],
] as const)("the demo's %s is one thread, with its cause and a chart", async ([fault, cause, alerts]) => {
  const shop = await startShop();
  onTestFinished(() => shop.stop());
  const ops = { builtin: "ops", tools: ["*"], read_only: ["*"], settings: shopSettings(shop.env) };
  const team = await startTeam({ config: { toolsets: { ops }, helper: { alerts: ["#alerts"] } } });
  shop.watch(
    ({ attachments }) => void team.slack.postAsApp({ botId: "B0ALERTS", channel: ALERTS, attachments }),
  );
  await shop.cause(fault);

  const threads = () =>
    team.slack
      .messages(ALERTS)
      .filter(({ bot_id }) => bot_id === "B0ALERTS")
      .map((post) => team.replies(post));
  await until(() => threads().filter((replies) => replies.some(({ files }) => files)).length === alerts);
  const texts = threads().map((replies) => replies.map(textOf).join("\n"));
  const investigations = texts.filter((text) => !text.includes("Part of"));
  expect(investigations).toEqual([expect.stringContaining(`**Likely cause:** ${cause}.`)]);
  expect(texts[0]).toMatch(/\*\*(Less likely|Ruled out):\*\* the deploy of `v2.15.0`/);
  expect(texts.join()).not.toMatch(/roll back/i);
});
