import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { checkFigures } from "../../src/present/index.ts";

const read = (file) => JSON.parse(readFileSync(new URL(file, import.meta.url), "utf8"));

/** Each labelled figure, with whether a reader would see it marked. One that the check never finds is not. */
function judge({ thread, text, figures }, threads) {
  const marked = checkFigures(text, threads[thread]).filter(({ match }) => !match);
  let from = 0;
  const labelled = figures.map((figure) => {
    const start = text.indexOf(figure.text, from);
    expect(start).not.toBe(-1);
    from = start + figure.text.length;
    return {
      ...figure,
      sentence: text,
      marks: marked.filter((mark) => mark.start < from && mark.end > start),
    };
  });
  // A mark on something that is no figure at all is a false alarm too.
  const stray = marked
    .filter((mark) => !labelled.some(({ marks }) => marks.includes(mark)))
    .map((mark) => ({ text: mark.text, label: "no figure", sentence: text, marks: [mark] }));
  return [...labelled, ...stray];
}

test.each([
  ["labelled-sentences.json", 0.02],
  ["harder-sentences.json", 0.03],
  ["answers-a.json", 0.03],
  ["answers-b.json", 0.03],
])(
  "on the model-labelled %s, it catches nearly all false figures with few false alarms",
  (file, mostAlarms) => {
    const { threads = read("harder-sentences.json").threads, sentences } = read(file);
    const all = sentences.flatMap((sentence) => judge(sentence, threads));
    const wrong = all.filter(({ label }) => label === "invented" || label === "misnamed");
    const right = all.filter(({ label }) => label === "grounded");
    const missed = wrong.filter(({ marks }) => marks.every(({ unread }) => unread));
    const falseAlarms = all.filter((figure) => !wrong.includes(figure) && figure.marks.length > 0);
    const show = (figures) => figures.map(({ text, sentence }) => `${text} in: ${sentence}`).join("\n");

    expect.soft(1 - missed.length / wrong.length, show(missed)).toBeGreaterThanOrEqual(0.95);
    expect.soft(falseAlarms.length / right.length, show(falseAlarms)).toBeLessThanOrEqual(mostAlarms);
  },
);
