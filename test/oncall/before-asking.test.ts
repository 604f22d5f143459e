import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { chooseTools } from "../../src/app/choose-tools.ts";
import { answerMcp } from "../../src/doors/gateway/stateless.ts";
import ops from "../../src/servers/ops/index.ts";
import { ALICE, BOB, CAROL, isCard, OPS, textOf } from "../support/team.ts";
import { labelsOf, startOnCall } from "./stage.ts";

test("a call that cannot work is refused before anyone is asked, and one that cannot be checked is not", async () => {
  const team = await startOnCall();
  team.world.active = [labelsOf()];
  const silence = "silence_alert service=checkout reason=noisy alertname=";
  for (const [call, why] of [
    ["restart_service service=chekout", /no service "chekout"/],
    ["restart_service service=checkout environment=staging", /no environment "staging"/],
    ["scale_service service=checkout replicas=500", /1 to 50 replicas/],
    ["rollback_deploy service=checkout to_revision=v9 expected_revision=v2", /no revision "v9"/],
    [`${silence}HighErrors`, /No active alert is called HighErrors.*HighErrorRate/],
  ] as const)
    await team.said(await team.ask(`run ops.${call}`), why);
  expect(team.posts(OPS).filter(isCard)).toEqual([]);

  await team.card(await team.ask(`run ops.${silence}higherrorrate`));
  team.world.monitoringUp = false;
  await team.card(await team.ask(`run ops.${silence}Other`));
  expect(team.changes()).toEqual([]);
});

test("owner is the owner of the service that the call names", async () => {
  const team = await startOnCall({ checkout: { owner: [CAROL, BOB] }, config: { approvers: ["Owner"] } });
  await team.said(await team.ask("run ops.restart_service service=payments"), /owner, and none is known/);
  const card = await team.card(await team.ask("run ops.restart_service service=Checkout"));
  expect(textOf(card)).toContain(CAROL);
  await team.click(ALICE, card, "Approve");
  expect(team.changes()).toEqual([]);
  await team.click(CAROL, card, "Approve");
  expect(team.changes()).toEqual(["did-restart-checkout"]);
});

test("the check also reaches an ops server that runs as a service of its own", async () => {
  const team = await startOnCall({ bots: 0 });
  const host = { env: {}, directory: team.folder, storage: () => Promise.reject(new Error("unused")) };
  const tools = await chooseTools(
    ops.open(ops.settings.parse(team.whole.toolsets.ops.settings), host)(),
    () => true,
  );
  const server = createServer((request, response) => {
    void text(request).then((sent) =>
      answerMcp(tools.proxy(), { request, response, body: sent && JSON.parse(sent) } as any),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as any).port}/mcp`;
  await team.restart({ toolsets: { ops: { url, tools: ["*"] } } });
  await team.said(await team.ask("run ops.restart_service service=chekout"), /nobody was asked.*no service/);
});
