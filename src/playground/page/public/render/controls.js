import { h } from "../dom.js";
import { openDialog } from "../components/dialog.js";
import { act } from "../server.js";
import { state } from "../state.js";
import { renderText } from "./mrkdwn.js";
import { link } from "./tokens.js";

/** @import { Block } from "../../../block-kit/blocks.ts" */
/** @import { Control, Option } from "../../../block-kit/elements.ts" */
/** @import { Surface } from "../../actions.ts" */

/** @type {Partial<Record<Control["type"], string>>} */
const INPUT_TYPES = {
  datepicker: "date",
  email_text_input: "email",
  number_input: "number",
  timepicker: "time",
  url_text_input: "url",
};

/** @param {Element} node */
function valuesOf(node) {
  if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) return [node.value];
  return Array.from(node.querySelectorAll(":checked"), (it) => it.getAttribute("value") ?? "").filter(
    Boolean,
  );
}

/**
 * The current values of the controls inside an element.
 * @param {Element} element
 */
export const shownIn = (element) =>
  Array.from(element.querySelectorAll("[data-action]"), (node) => ({
    blockId: node.getAttribute("data-block") ?? "",
    actionId: node.getAttribute("data-action") ?? "",
    selected: valuesOf(node),
  }));

/**
 * @param {Control} control
 * @param {() => void} proceed
 */
function afterConfirming(control, proceed) {
  const confirm = "confirm" in control && control.confirm;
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

/** @type {(control: Control) => string[]} */
const initialOf = (control) =>
  Object.entries(control)
    .filter(([key]) => key.startsWith("initial_"))
    .flatMap(([, initial]) => /** @type {string | string[] | Option | Option[]} */ (initial))
    .map((it) => (typeof it === "string" ? it : it.value));

/** @type {(control: Control) => Option[]} */
function optionsOf(control) {
  if ("options" in control && control.options) return control.options;
  if ("option_groups" in control && control.option_groups)
    return control.option_groups.flatMap((group) => group.options);
  return state.people.map(({ id, real_name }) => ({
    value: id,
    text: { type: "plain_text", text: real_name },
  }));
}

/**
 * @param {Control} control
 * @param {string | undefined} label
 */
function field(control, label) {
  const { type } = control;
  const initial = initialOf(control);
  const placeholder = "placeholder" in control ? control.placeholder?.text : undefined;
  const named = { "aria-label": label ?? placeholder ?? "Options" };

  if (type === "checkboxes" || type === "radio_buttons" || type.startsWith("multi_")) {
    const kind = { type: type === "radio_buttons" ? "radio" : "checkbox", name: `group-${Math.random()}` };
    /** @param {Option} option */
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
    /** @param {Option} option */
    const choice = ({ value, text }) =>
      h("option", { value, selected: initial.includes(value) }, renderText(text));
    return h(
      "select",
      named,
      h("option", { value: "" }, type === "overflow" ? "⋯" : (placeholder ?? "Choose…")),
      optionsOf(control).map(choice),
    );
  }
  const node = h("multiline" in control && control.multiline ? "textarea" : "input", {
    ...named,
    placeholder,
    type: INPUT_TYPES[type],
  });
  node.value = initial[0] ?? "";
  return node;
}

/**
 * Draws a button, picker or field of `block`. `on` is the message or view that holds it.
 * @param {Control} control
 * @param {Block} block
 * @param {Surface} on
 */
export function renderControl(control, block, on) {
  // The server has filled in any id that the app left out.
  const [blockId, actionId] = [block.block_id ?? "", control.action_id ?? ""];

  /**
   * @param {Element} node
   * @param {{ value?: string, selected?: string[] }} details
   */
  function report(node, details) {
    const click = { on, blockId, actionId, ...details };
    const shown = shownIn(node.closest("[data-surface]") ?? node);
    afterConfirming(control, () => void act({ action: "click", ...click, shown }));
  }

  if (control.type === "button") {
    const label = renderText(control.text);
    const button = control.url ? link(control.url, label) : h("button", { type: "button" }, label);
    button.className = `button ${control.style ?? ""}`;
    button.addEventListener("click", () => report(button, { value: control.value }));
    return button;
  }
  const node = field(control, block.type === "input" ? block.label.text : undefined);
  Object.assign(node.dataset, { block: blockId, action: actionId });
  if (block.type !== "input" || block.dispatch_action)
    node.addEventListener("change", () => report(node, { selected: valuesOf(node) }));
  if (control.type === "overflow" && node instanceof HTMLSelectElement) {
    Object.assign(node, { className: "overflow", ariaLabel: "More" });
    node.addEventListener("change", () => (node.value = ""));
  }
  return node;
}
