import { copyFileSync } from "node:fs";
import { expect, test } from "vitest";
import { inRepository } from "../support/scratch.ts";
import { startStandIn } from "../support/stand-in.ts";
import { DAN, startTeam } from "../support/team.ts";

test("the SRE helper reads freely, cannot restart, and asks only for a sev1", async () => {
  const { url } = await startStandIn(() => [200, "ok"]);
  const team = await startTeam({ bots: 0, env: { CHECKOUT_HEALTH_URL: url, PROMETHEUS_URL: url } });
  copyFileSync(inRepository("examples/sre-helper/countersign.yml"), team.file);
  await team.addBot();
  expect(await team.answerTo("run ops.check_service_health service=checkout")).toContain("is healthy");
  expect((await team.answerTo("run ops.restart_service service=checkout")) + team.told(DAN)).toContain(
    "no tool",
  );
  expect(await team.answerTo("run ops.create_ticket severity=sev3 title=Slow")).toContain("Opened #1");
  expect(await team.answerTo("run ops.create_ticket severity=SEV1 title=Down")).toContain("Approval needed");
});
