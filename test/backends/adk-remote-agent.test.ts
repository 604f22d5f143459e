import { createRequire } from "node:module";
import { expect, test, vi } from "vitest";
import { startWithClients, withToken, EDITOR } from "../clients/support.ts";
import { call, say } from "../support/gemini-stand-in.ts";
import { inRepository } from "../support/scratch.ts";
import { ALICE } from "../support/team.ts";

const fromPeers = createRequire(inRepository("bench/peers/package.json"));

test("Google ADK's remote agent gets an answer through an approval, and keeps its context", async ({
  onTestFinished,
}) => {
  const script = [call("bank.refund", { account: "a1", amount: 5 }), say("Refunded."), say("Five dollars.")];
  const { team, url, card } = await startWithClients({ script });
  for (const [name, value] of Object.entries(team.model.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { InMemoryRunner, RemoteA2AAgent } = fromPeers("@google/adk");
  const { ClientFactory, JsonRpcTransportFactory } = createRequire(fromPeers.resolve("@google/adk"))(
    "@a2a-js/sdk/client",
  );

  const clientFactory = new ClientFactory({
    transports: [new JsonRpcTransportFactory({ fetchImpl: withToken(EDITOR) })],
  });
  const runner = new InMemoryRunner({
    agent: new RemoteA2AAgent({ name: "helper", agentCard: url, clientFactory }),
    appName: "test",
  });
  const { id: sessionId } = await runner.sessionService.createSession({ appName: "test", userId: "u" });
  async function ask(text) {
    const texts = [];
    for await (const event of runner.runAsync({
      userId: "u",
      sessionId,
      newMessage: { role: "user", parts: [{ text }] },
    })) {
      expect(event.errorMessage).toBeUndefined();
      texts.push(...(event.content?.parts ?? []).map((part) => part.text));
    }
    return texts;
  }

  const answer = ask("Refund a1.");
  await card();
  expect(team.bank.calls("refund")).toEqual([]);
  await team.click(ALICE, await card(), "Approve");
  expect((await answer).at(-1)).toBe("Refunded.");
  expect((await ask("How much was that?")).at(-1)).toBe("Five dollars.");
  expect(team.model.requests[2].contents.filter(({ role }) => role === "model")).toHaveLength(2);
});
