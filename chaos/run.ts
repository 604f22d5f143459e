import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InvalidArgumentError, program } from "commander";
import { newId } from "../src/core/ids.ts";
import { clip, count } from "../src/core/words.ts";
import { answersIn, check, stateOf } from "./check.ts";
import { install } from "./installation.ts";
import { playRound, type Evidence } from "./round.ts";

const SHOWN = 30;

function size(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number, 1 or more.");
}

function describe({ ledger, transcript, faults }: Evidence): void {
  const cards = new Map<string, number>();
  for (const state of transcript.flatMap(({ said }) =>
    said.flatMap((text) => stateOf(text) ?? []).slice(0, 1),
  ))
    cards.set(state, (cards.get(state) ?? 0) + 1);
  const tally = (counts: Map<string, number>): string =>
    [...counts].map(([name, times]) => `\n  ${String(times).padStart(6)}  ${name}`).join("");
  const repeats = transcript.filter((each) => answersIn(each) > each.asked.length);
  console.log(`Faults:${tally(faults)}\nCards:${tally(cards)}`);
  console.log(`${count(ledger.length, "write")} in ${count(transcript.length, "thread")}.`);
  const totalled = ledger.filter(({ customer }) => customer).length;
  console.log(`${count(totalled, "write")} counted towards a customer's total.`);
  // Slack cannot fence a post, so a process that is frozen in the middle of one still makes it when it wakes.
  console.log(`${count(repeats.length, "thread")} had an answer posted twice.`);
}

const options = program
  .name("npm run chaos --")
  .option("--approvals <count>", "how many cards to decide, at least", size, 10_000)
  .option(
    "--seed <seed>",
    "fixes each request, each decision and the order of the faults",
    newId().slice(0, 8),
  )
  .parse()
  .opts<{ approvals: number; seed: string }>();

const folder = mkdtempSync(join(tmpdir(), "chaos-"));
const stops: (() => unknown)[] = [];
async function stop(): Promise<void> {
  for (const each of stops.splice(0).reverse()) await each();
}
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => void stop().then(() => process.exit(1)));

console.log(`Seed ${options.seed}. Logs are in ${folder}, and stay there if the round fails.`);
const failures: string[] = [];
try {
  const installation = await install(folder, (each) => stops.push(each));
  const evidence = await playRound(installation, options);
  describe(evidence);
  writeFileSync(join(folder, "transcript.json"), JSON.stringify(evidence.transcript, undefined, 1));
  // One that starts while its tool server or Redis is down exits, as it should.
  for (const words of installation.bots.flatMap((bot) => bot.exits))
    console.log(`A bot exited by itself, and was started again: ${clip(words, 200)}`);
  if (!evidence.finished) failures.push("The work never came to an end.");
  for (const { kind, order, detail } of check(evidence.ledger, evidence.transcript))
    failures.push(`${kind}: ${order}: ${detail}`);
} finally {
  await stop();
}

if (failures.length > 0) {
  console.log(`FAILED, with ${count(failures.length, "finding")}:\n${failures.slice(0, SHOWN).join("\n")}`);
  process.exit(1);
}
rmSync(folder, { recursive: true });
console.log(
  `Passed in ${Math.round(process.uptime())} s: no write twice or unapproved, no total passed, no message unanswered, no false card.`,
);
process.exit(0);
