import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { checkFigures } from "../../src/present/index.ts";

const { threads, sentences } = JSON.parse(
  readFileSync(new URL("labelled-sentences.json", import.meta.url), "utf8"),
);

/** Each labelled figure, with whether a reader would see it marked. One that the check never finds is not. */
function judge({ thread, text, figures }) {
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

test("on 200 model-labelled sentences, it catches 95% of invented figures with at most 2% false alarms", () => {
  expect(sentences).toHaveLength(200);
  const all = sentences.flatMap(judge);
  const labelled = (label) => all.filter((figure) => figure.label === label).length;
  const missed = all.filter(({ label, marks }) => label === "invented" && marks.length === 0);
  const falseAlarms = all.filter(({ label, marks }) => label !== "invented" && marks.length > 0);
  const show = (figures) => figures.map(({ text, sentence }) => `${text} in: ${sentence}`).join("\n");

  expect.soft(1 - missed.length / labelled("invented"), show(missed)).toBeGreaterThanOrEqual(0.95);
  expect.soft(falseAlarms.length / labelled("grounded"), show(falseAlarms)).toBeLessThanOrEqual(0.02);
});
