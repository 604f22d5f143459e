import { expect, test } from "vitest";
import { schema } from "../../src/app/config/schema.ts";
import { channelsIn, onCallEntriesIn, peopleIn } from "../../src/app/policy.ts";

test("channels and people are found by their place in the config, whatever things are named", () => {
  const settings = schema.parse({
    approvers: ["U0A", "oncall"],
    admins: ["U0B"],
    guests: ["U0C"],
    escalate: { after: "1m", to: ["U0D"] },
    approval_channel: "#a",
    agents: {
      preview: { channels: ["#b", "*"], alerts: ["#c"], dm: ["@e"] },
      alerts: { instruction: "# Role" },
      owner: { instruction: "Write well." },
      to: { instruction: "oncall helper" },
    },
    rules: [
      { tools: "x.y", channels: { not: "#d" }, requesters: ["U0F", "alert"], when: { channel: "#no" } },
      { tools: "x.y", approvers: "U0G", escalate: { after: "1m", to: "oncall:next" } },
    ],
    incidents: { channel: "#e" },
    alert_webhooks: { args: { token: "0123456789abcdef", channel: "#f" } },
    schedules: {
      steps: {
        every: "1h",
        channel: "#g",
        owner: "U0H",
        runbook: "r",
        labels: { channel: "#no", owner: "Us" },
      },
    },
    clients: { when: { token: "01234567", agent: "to", channel: "#h", owner: "U0I" } },
    suggestions: [{ label: "a", text: "b", channel: "#i" }],
  });
  expect(channelsIn(settings).sort().join(" ")).toBe("#a #b #c #d #e #f #g #h #i");
  expect(peopleIn(settings).sort().join(" ")).toBe("@e U0A U0B U0C U0D U0F U0G U0H U0I");
  expect(onCallEntriesIn(settings)).toEqual(["oncall", "oncall:next"]);
});
