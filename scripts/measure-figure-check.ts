// Scores the figure check on labelled answers about documents, with the model of each agent in a config.
import { readFileSync } from "node:fs";
import { loadConfig } from "../src/app/config/load.ts";
import { NO_MODEL, openModels } from "../src/app/models.ts";
import { messageOf } from "../src/core/errors.ts";
import type { Model } from "../src/core/model.ts";
import { promptFor } from "../src/features/results/cross-check.ts";
import { generate } from "../src/planners/agent/generate.ts";
import { examine } from "../src/present/figures/check.ts";
import { crossCheckOf } from "../src/present/figures/cross-check/index.ts";
import { scoreOf, withMarks } from "../test/support/labelled-answers.ts";

const SAMPLE = new URL("../test/present/answers-on-documents.json", import.meta.url);
const { threads, sentences } = JSON.parse(readFileSync(SAMPLE, "utf8"));

const answers = sentences.map((answer) => {
  const { results, userTexts } = threads[answer.thread];
  const examined = examine(answer.text, { results, userTexts });
  const byRule = examined.findings.map(({ figure }) => figure);
  return {
    ...answer,
    byRule,
    userTexts,
    check: crossCheckOf(answer.text, examined, results),
  };
});

const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;

function report(name: string, labelled: object[]): void {
  const { shareCaught, shareOfAlarms, vouched } = scoreOf(labelled);
  console.log(
    `${name}: ${percent(shareCaught)} caught, ${percent(shareOfAlarms)} false alarms, ${vouched.length} false yet matched`,
  );
}

async function measure(model: Model): Promise<void> {
  const labelled = [];
  const began = performance.now();
  for (const { check, userTexts, byRule, ...answer } of answers) {
    const reply =
      check && (await generate(model, promptFor(check, userTexts), new AbortController().signal, () => {}));
    labelled.push(...withMarks(answer, check?.judge(reply.turn.text).figures ?? byRule));
  }
  const seconds = (performance.now() - began) / 1000 / sentences.length;
  report(`With ${model.name}, at ${seconds.toFixed(1)} s an answer`, labelled);
}

try {
  const models = [...(await openModels(loadConfig(process.argv[2] ?? "countersign.yml"))).values()];
  report(
    "Rules alone",
    answers.flatMap((answer) => withMarks(answer, answer.byRule)),
  );
  if (models.length === 0) console.log(NO_MODEL);
  for (const model of new Map(models.map((each) => [each.name, each])).values()) await measure(model);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
