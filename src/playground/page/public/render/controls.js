import { h } from "../dom.js";
import { openDialog } from "../parts/dialog.js";
import { act } from "../server.js";
import { state } from "../state.js";
import { renderText } from "./mrkdwn.js";
import { link } from "./tokens.js";

const INPUT_TYPES = {
  datepicker: "date",
  email_text_input: "email",
  number_input: "number",
  timepicker: "time",
  url_text_input: "url",
};

function valuesOf(node) {
  if (node.matches("input, textarea")) return [node.value];
  return Array.from(node.querySelectorAll(":checked"), ({ value }) => value).filter(Boolean);
}

/** What the controls inside an element hold now. */
export const shownIn = (element) =>
  Array.from(element.querySelectorAll("[data-action]"), (node) => ({
    blockId: node.dataset.block,
    actionId: node.dataset.action,
    selected: valuesOf(node),
  }));

function afterConfirming({ confirm }, proceed) {
  if (!confirm) return proceed();
  const dialog = openDialog({
    title: confirm.title?.text ?? "Are you sure?",
    body: h("div", { class: "text" }, renderText(confirm.text)),
    cancel: confirm.deny?.text ?? "Cancel",
    confirm: confirm.confirm?.text ?? "Yes",
    style: confirm.style,
    oncancel: () => dialog.close(),
    onconfirm() {
      dialog.close();
      proceed();
    },
  });
}

const initialOf = (control) =>
  Object.entries(control)
    .filter(([key]) => key.startsWith("initial_"))
    .flatMap(([, initial]) => initial)
    .map((it) => it.value ?? it);

function optionsOf({ options, option_groups: groups }) {
  const people = state.people.map(({ id, real_name }) => ({ value: id, text: { text: real_name } }));
  return options ?? groups?.flatMap((group) => group.options) ?? people;
}

function field(control, label) {
  const { type } = control;
  const initial = initialOf(control);
  const placeholder = control.placeholder?.text;
  const named = { "aria-label": label ?? placeholder ?? "Options" };

  if (type === "checkboxes" || type === "radio_buttons" || type.startsWith("multi_")) {
    const kind = { type: type === "radio_buttons" ? "radio" : "checkbox", name: `group-${Math.random()}` };
    const choice = ({ value, text, description }) =>
      h(
        "label",
        {},
        h("input", { ...kind, value, checked: initial.includes(value) }),
        h("span", {}, renderText(text), h("small", {}, renderText(description))),
      );
    return h("fieldset", named, optionsOf(control).map(choice));
  }
  if (type.endsWith("_select") || type === "overflow") {
    const choice = ({ value, text }) =>
      h("option", { value, selected: initial.includes(value) }, renderText(text));
    return h(
      "select",
      named,
      h("option", { value: "" }, type === "overflow" ? "⋯" : (placeholder ?? "Choose…")),
      optionsOf(control).map(choice),
    );
  }
  const node = h(control.multiline ? "textarea" : "input", {
    ...named,
    placeholder,
    type: INPUT_TYPES[type],
  });
  node.value = initial[0] ?? "";
  return node;
}

/** Draws a button, picker or field of `block`. `on` names its message or view. */
export function renderControl(control, block, on) {
  function report(node, details) {
    const click = { on, blockId: block.block_id, actionId: control.action_id, ...details };
    const shown = shownIn(node.closest("[data-surface]"));
    afterConfirming(control, () => void act("click", { ...click, shown }));
  }

  if (control.type === "button") {
    const label = renderText(control.text);
    const button = control.url ? link(control.url, label) : h("button", { type: "button" }, label);
    button.className = `button ${control.style ?? ""}`;
    button.addEventListener("click", () => report(button, { value: control.value }));
    return button;
  }
  const node = field(control, block.label?.text);
  Object.assign(node.dataset, { block: block.block_id, action: control.action_id });
  if (block.type !== "input" || block.dispatch_action)
    node.addEventListener("change", () => report(node, { selected: valuesOf(node) }));
  if (control.type === "overflow") {
    Object.assign(node, { className: "overflow", ariaLabel: "More" });
    node.addEventListener("change", () => (node.value = ""));
  }
  return node;
}
