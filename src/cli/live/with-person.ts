import type { ChatStartStreamResponse } from "@slack/web-api";
import { Problem } from "../../core/errors.ts";
import { section } from "../../doors/slack/blocks.ts";
import { streamTarget } from "../../doors/slack/replies/progress-message.ts";
import { testButton } from "../../doors/slack/self-test/answer.ts";
import { SELF_TEST, type Receipt, type Step } from "../../doors/slack/self-test/messages.ts";
import { poll, type Checks } from "./checks.ts";
import { inTime, type Inbound } from "./inbound.ts";
import type { TestThread } from "./test-thread.ts";

const INTERACTIVITY = "Turn on Interactivity in the app's settings; over HTTP, give it the same request URL.";

const STEPS: { step: Step; subject: string; fix: string }[] = [
  { step: "click", subject: "click", fix: INTERACTIVITY },
  { step: "form", subject: "form", fix: INTERACTIVITY },
  { step: "mention", subject: "mention", fix: "Subscribe to the bot event app_mention." },
  { step: "command", subject: "slash command", fix: "Add /countersign under Slash Commands." },
];
const IN_STREAM = "button in a stream";

export const PERSON_CHECKS = [...STEPS.map(({ subject }) => subject), IN_STREAM];

/** Asks someone to do each thing that only a person can, and waits for their receipts. */
export async function checkWithPerson(
  checks: Checks,
  thread: TestThread,
  inbound: Inbound,
  { waitMs, say }: { waitMs: number; say: (text: string) => void },
): Promise<void> {
  const { code, place, door } = thread;
  const { stopped } = checks;
  const stream = await openStream(thread).catch(() => undefined);
  const steps = (bot: string): string =>
    [
      ...(stream ? ['Press "Press me first" in the thread. Go on even if nothing happens.'] : []),
      'Press "Open the form" in the thread, and send the form.',
      `Send: ${bot} ${SELF_TEST} ${code}`,
      `Send, outside the thread: /countersign ${SELF_TEST} ${code}`,
    ]
      .map((line, index) => `${index + 1}. ${line}`)
      .join("\n");

  const receipts = new Map<Step, Receipt>();
  async function gotAll(): Promise<true | undefined> {
    await inbound.lookForBot();
    for (const receipt of await inbound.receipts(stopped))
      if (!receipts.get(receipt.step)?.error) receipts.set(receipt.step, receipt);
    // Without the click there is no form to send.
    const waitsFor = STEPS.filter(({ step }) => step !== "form" || !receipts.get("click")?.error);
    return waitsFor.every(({ step }) => receipts.has(step)) || undefined;
  }
  try {
    const blocks = [
      section(steps(`<@${door.workspace.self.userId}>`)),
      testButton(code, "click", "Open the form"),
    ];
    await thread.post({ text: "The self-test needs a person.", blocks }, stopped);
    say(`\nIn Slack, open the test's thread, and within ${waitMs / 1000} s:\n${steps("@countersign")}\n`);
    await poll(gotAll, waitMs, stopped);
  } finally {
    if (stream)
      await door.api.call("chat.stopStream", { channel: place.channel, ts: stream }).catch(() => {});
  }

  for (const { step, subject, fix } of STEPS) {
    await checks.run(subject, async () => {
      const receipt = receipts.get(step);
      if (!receipt)
        throw new Problem("not_received", `none arrived. ${fix} With nobody there, use --unattended.`);
      if (step !== "mention" || !place.direct) return inTime(receipt);
      return `${inTime(receipt)}, as a direct message. Name a channel to try a mention there`;
    });
  }
  if (!stream) return checks.skip([IN_STREAM], "because Slack refused a stream with a button");
  await checks.run(IN_STREAM, async () => {
    const receipt = receipts.get("stream_click");
    const warning =
      "no click arrived. If it was pressed, Stop buttons do not work here: type `stop` instead.";
    return receipt ? inTime(receipt) : { code: "not_received", warning };
  });
}

/** A run's Stop button sits in an open stream, and Slack does not say whether a button works there. */
async function openStream(thread: TestThread): Promise<string | undefined> {
  const { door, place, person, code } = thread;
  const chunks = [{ type: "blocks", blocks: [testButton(code, "stream_click", "Press me first")] }];
  const args = { ...streamTarget(door, place, person), chunks };
  return (await thread.strictly(({ api }) => api.call<ChatStartStreamResponse>("chat.startStream", args))).ts;
}
