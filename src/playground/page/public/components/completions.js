import { h } from "../dom.js";
import { state } from "../state.js";

/** @typedef {{ text: string, note: string, word: string }} Choice */

/**
 * @param {string} beforeCaret
 * @returns {Choice[]}
 */
function candidates(beforeCaret) {
  const [word] = /(?<=^|\s)[@#][\w.-]*$|^\/\w*$/.exec(beforeCaret) ?? [];
  if (!word) return [];
  return [
    ...state.people
      .filter(({ deleted }) => !deleted)
      .map((it) => ({ text: `@${it.name}`, note: it.is_bot ? "App" : it.real_name })),
    ...state.groups.map(({ handle }) => ({ text: `@${handle}`, note: "Group" })),
    ...state.channels
      .filter(({ type }) => type !== "im")
      .map(({ name }) => ({ text: `#${name}`, note: "Channel" })),
    { text: `/${state.bot.name}`, note: "Command" },
  ]
    .filter(({ text }) => text.startsWith(word.toLowerCase()) && text !== word)
    .map(({ text, note }) => ({ text, note, word }));
}

/**
 * Offers names for `@`, `#` and `/` as someone types. It calls `preventDefault` on the keys it handles.
 * @param {HTMLTextAreaElement} field
 */
export function createCompletions(field) {
  const list = h("ul", { class: "completions", role: "listbox", "aria-label": "Completions", hidden: true });
  /** @type {Choice[]} */
  let choices = [];
  let active = 0;

  /** @param {Choice[]} next */
  function show(next, index = 0) {
    [choices, active] = [next, index];
    list.hidden = choices.length === 0;
    list.replaceChildren(...choices.map(option));
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Choice | undefined} choice */
  function accept(choice) {
    if (!choice) return;
    const { text, word } = choice;
    field.setRangeText(`${text} `, field.selectionStart - word.length, field.selectionStart, "end");
    show([]);
  }

  /**
   * @param {Choice} choice
   * @param {number} index
   */
  function option(choice, index) {
    /** @param {Event} event */
    const onmousedown = (event) => {
      event.preventDefault();
      accept(choice);
    };
    return h(
      "li",
      { role: "option", "aria-selected": String(index === active), onmousedown },
      choice.text,
      h("small", {}, choice.note),
    );
  }

  /** @param {number} step */
  const move = (step) => show(choices, (active + step + choices.length) % choices.length);
  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowDown: () => move(1),
    ArrowUp: () => move(-1),
    Enter: () => accept(choices[active]),
    Tab: () => accept(choices[active]),
    Escape: () => show([]),
  };

  field.addEventListener("input", () => show(candidates(field.value.slice(0, field.selectionStart))));
  field.addEventListener("blur", () => show([]));
  field.addEventListener("keydown", (event) => {
    const handle = keys[event.key];
    if (list.hidden || !handle) return;
    event.preventDefault();
    handle();
  });
  return list;
}
