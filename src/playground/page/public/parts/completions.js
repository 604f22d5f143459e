import { h } from "../dom.js";
import { state } from "../state.js";

function candidates(beforeCaret) {
  const [word] = /(?<=^|\s)[@#][\w.-]*$|^\/\w*$/.exec(beforeCaret) ?? [];
  if (!word) return [];
  return [
    ...state.people
      .filter(({ deleted }) => !deleted)
      .map((it) => [`@${it.name}`, it.is_bot ? "App" : it.real_name]),
    ...state.groups.map(({ handle }) => [`@${handle}`, "Group"]),
    ...state.channels.filter(({ type }) => type !== "im").map(({ name }) => [`#${name}`, "Channel"]),
    [`/${state.bot.name}`, "Command"],
  ]
    .filter(([text]) => text.startsWith(word.toLowerCase()) && text !== word)
    .map(([text, note]) => ({ text, note, word }));
}

/** Offers names for `@`, `#` and `/` as someone types. It takes the keys that it uses. */
export function createCompletions(field) {
  const list = h("ul", { class: "completions", role: "listbox", "aria-label": "Completions", hidden: true });
  let choices = [];
  let active = 0;

  function show(next, index = 0) {
    [choices, active] = [next, index];
    list.hidden = choices.length === 0;
    list.replaceChildren(...choices.map(option));
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function accept({ text, word }) {
    field.setRangeText(`${text} `, field.selectionStart - word.length, field.selectionStart, "end");
    show([]);
  }

  function option(choice, index) {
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

  const move = (step) => show(choices, (active + step + choices.length) % choices.length);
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
    if (list.hidden || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  });
  return list;
}
