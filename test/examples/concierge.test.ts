import { appendFileSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { call, lastHeard, say } from "../support/gemini-stand-in.ts";
import { inRepository } from "../support/scratch.ts";
import { ALICE, isCard, OPS, until } from "../support/team.ts";
import { startExample } from "./start-example.ts";

test("the concierge delegates to the SRE helper, whose own approvers gate the ticket", async () => {
  const env = { CONCIERGE_TOKEN: "token-of-the-concierge" };
  const helper = await startExample("sre-helper", {
    env,
    bots: 0,
    slack: { workspace: { channels: [{ id: "C0ALERTS", name: "alerts" }] } },
    script: [
      call("ops.create_ticket", { severity: "sev1", title: "Checkout is down" }),
      say("Ticket 1 is open."),
    ],
  });
  const [, clients] = /```yaml\n([^]*?)```/.exec(
    readFileSync(inRepository("examples/concierge/README.md"), "utf8"),
  );
  appendFileSync(helper.file, clients);
  const concierge = await startExample("concierge", {
    env: { ...env, SRE_URL: (await helper.addBot()).url },
    script: [
      call("sre.ask", { message: "Checkout is down. Open a ticket." }),
      say("The SRE helper opened it."),
    ],
  });

  expect((await concierge.cli("test")).stdout).toBe("2 passed.\n");

  const question = await concierge.ask("Checkout is down.");
  await helper.click(ALICE, await until(() => helper.slack.messages(OPS).find(isCard)), "Approve");
  await concierge.said(question, /The SRE helper opened it/);
  expect(JSON.stringify(concierge.model.requests[0].tools)).toMatch(/Asks the agent \\"sre/i);
  expect(lastHeard(concierge.model.requests[1])).toContain("Ticket 1 is open.");
});
