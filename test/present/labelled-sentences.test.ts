import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { checkFigures } from "../../src/present/index.ts";
import { scoreOf, withMarks } from "../support/labelled-answers.ts";

const read = (file) => JSON.parse(readFileSync(new URL(file, import.meta.url), "utf8"));

test.each([
  ["labelled-sentences.json", 0.02],
  ["harder-sentences.json", 0.03],
  ["answers-a.json", 0.03],
  ["answers-b.json", 0.03],
])(
  "on the model-labelled %s, it catches nearly all false figures with few false alarms",
  (file, mostAlarms) => {
    const { threads = read("harder-sentences.json").threads, sentences } = read(file);
    const { missed, falseAlarms, shareCaught, shareOfAlarms } = scoreOf(
      sentences.flatMap((each) => withMarks(each, checkFigures(each.text, threads[each.thread]))),
    );
    const show = (figures) => figures.map(({ text, sentence }) => `${text} in: ${sentence}`).join("\n");

    expect.soft(shareCaught, show(missed)).toBeGreaterThanOrEqual(0.95);
    expect.soft(shareOfAlarms, show(falseAlarms)).toBeLessThanOrEqual(mostAlarms);
  },
);
