import { Approval, type ApprovalStatus } from "../../core/approval.ts";
import { messageOf, Problem } from "../../core/errors.ts";
import type { FileContent } from "../../core/files.ts";
import { simpleMessage } from "../../doors/slack/blocks.ts";
import { drawCard } from "../../doors/slack/cards/draw.ts";
import { slackOutlet } from "../../doors/slack/outlet.ts";
import { Poster } from "../../doors/slack/poster.ts";
import { Replies } from "../../doors/slack/replies/reply.ts";
import type { Content } from "../../doors/slack/text/markdown.ts";
import { publishHome } from "../../doors/slack/views/refresh.ts";
import type { Exhibit } from "../../present/index.ts";
import { poll, type Checks } from "./checks.ts";
import {
  newCodeWord,
  SAMPLE_TABLE,
  sampleApprovals,
  sampleChart,
  sampleCsv,
  samplePdf,
  samplePng,
} from "./samples.ts";
import type { TestThread } from "./test-thread.ts";

/** Slack goes on processing a file after its upload has ended. */
const FILE_READY_MS = 10_000;

/** Sends each kind of thing that the bot posts, one after another, since Slack takes about one post a second. */
export async function checkOutbound(checks: Checks, thread: TestThread): Promise<void> {
  await checks.run("metadata", (signal) => findByMetadata(thread, signal));
  await checkCards(checks, thread);
  await checks.run(
    "table",
    (signal) => show(thread, { table: SAMPLE_TABLE, notes: [] }, signal),
    "Where Slack refuses a table, the bot posts it as text.",
  );
  await checks.run(
    "chart",
    (signal) => show(thread, { chart: sampleChart("A sample"), notes: [] }, signal),
    "Where Slack refuses a chart, the bot uploads it as an image.",
  );
  await checks.run("App Home", async () => {
    await thread.strictly((door) => publishHome(door, thread.person));
    return "accepted";
  });
  for (const [subject, sample] of Object.entries({ PDF: samplePdf, PNG: samplePng, CSV: sampleCsv }))
    await checks.run(subject, async (signal) => roundTrip(thread, await sample(newCodeWord()), signal));
}

async function findByMetadata(thread: TestThread, signal: AbortSignal): Promise<string> {
  const attempt = thread.attempt(signal);
  const ts = await thread.post(simpleMessage("This post should be found by its metadata."), signal, attempt);
  if ((await new Poster(thread.door, { ...attempt, repeat: true }).find(thread.place, "post")) === ts)
    return "a post was found by it";
  throw new Problem(
    "no_metadata",
    "Slack did not give back a post's metadata, so the bot may post twice after a crash. Send the report below with a bug report.",
  );
}

/** One message is edited through every state, as a real card is. */
async function checkCards(checks: Checks, thread: TestThread): Promise<void> {
  const { door, place } = thread;
  const bot = door.workspace.self.userId;
  const mentions = new Map([[bot, `<@${bot}>`]]);
  const draw = (statuses: ApprovalStatus[]): Content =>
    drawCard(sampleApprovals(statuses, place, bot), mentions, door.secrets.maskSecretsAndTokens);
  const states = Approval.shape.status.options;
  await checks.run("cards", async (signal) => {
    const ts = await thread.post(draw(["pending"]), signal);
    const cards = [["shared", states] as const, ...states.map((state) => [state, [state]] as const)];
    const refused: [name: string, error: unknown][] = [];
    for (const [name, statuses] of cards) {
      signal.throwIfAborted();
      await door.api
        .call("chat.update", { channel: place.channel, ts, ...draw([...statuses]) }, signal)
        .catch((error: unknown) => refused.push([name, error]));
    }
    for (const [name, error] of refused) checks.fail(`card (${name})`, error);
    if (refused.length === 0) return `all ${states.length} states accepted, alone and on a shared card`;
    return { code: "some_refused", warning: `${cards.length - refused.length} of ${cards.length} accepted.` };
  });
}

async function show(thread: TestThread, exhibit: Exhibit, signal: AbortSignal): Promise<string> {
  const { place, person } = thread;
  const requester = { kind: "person", id: person } as const;
  await thread.strictly((door) =>
    new Replies(door).deliver(
      { kind: "reply", place, requester, text: "A **sample** answer.", exhibits: [exhibit] },
      thread.attempt(signal),
    ),
  );
  return "accepted";
}

async function roundTrip(
  thread: TestThread,
  { name, data }: FileContent,
  signal: AbortSignal,
): Promise<string> {
  const { door, place } = thread;
  const id = await door.api.upload(
    place,
    { filename: name, title: `${thread.id} ${name}`, file: data },
    signal,
  );
  thread.files.add(id);
  const outlet = slackOutlet(door);
  const lookUp = async () => (await outlet.lookUpFile(id, signal)).find(({ bytes }) => bytes > 0);
  const file = await poll(lookUp, FILE_READY_MS, signal);
  const fix = "Check the files:read scope, and that no proxy or scanner blocks or rewrites files.slack.com.";
  if (!file) throw new Problem("file_not_ready", `Slack gave no address for it. ${fix}`);
  const back = await outlet.download(file, signal).catch((error: unknown) => {
    throw new Problem("no_download", `it went up, but did not come back: ${messageOf(error)}. ${fix}`);
  });
  if (!back.equals(data)) throw new Problem("file_changed", `it came back changed. ${fix}`);
  return "it went up, and came back the same";
}
