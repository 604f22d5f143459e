/** Each labelled figure of an answer, with the marks that a reader would see on it. One that the check never finds has none. */
export function withMarks({ text, figures }, checked) {
  const marked = checked.filter(({ match }) => !match);
  let from = 0;
  const labelled = figures.map((figure) => {
    const start = text.indexOf(figure.text, from);
    if (start === -1) throw new Error(`${figure.text} is not in: ${text}`);
    from = start + figure.text.length;
    const isOver = (each) => each.start < from && each.end > start;
    const isMatched = checked.some((each) => isOver(each) && each.match?.from === "tool");
    return { ...figure, sentence: text, marks: marked.filter(isOver), isMatched };
  });
  // A mark on something that is no figure at all is a false alarm too.
  const stray = marked
    .filter((mark) => !labelled.some(({ marks }) => marks.includes(mark)))
    .map((mark) => ({ text: mark.text, label: "no figure", sentence: text, marks: [mark] }));
  return [...labelled, ...stray];
}

export function scoreOf(all) {
  const wrong = all.filter(({ label }) => label === "invented" || label === "misnamed");
  const right = all.filter(({ label }) => label === "grounded");
  const missed = wrong.filter(({ marks }) => marks.every(({ unread }) => unread));
  const falseAlarms = all.filter((figure) => !wrong.includes(figure) && figure.marks.length > 0);
  return {
    missed,
    falseAlarms,
    vouched: wrong.filter(({ isMatched }) => isMatched),
    shareCaught: 1 - missed.length / wrong.length,
    shareOfAlarms: falseAlarms.length / right.length,
  };
}
