import { h, icon, iconButton } from "../dom.js";
import { send } from "../server.js";
import { state } from "../state.js";
import { createCompletions } from "./completions.js";

/** @type {(file: File) => Promise<{ name: string, mimetype: string, data: string }>} */
const encode = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => {
      const dataUrl = /** @type {string} */ (reader.result);
      resolve({ name: file.name, mimetype: file.type, data: dataUrl.split(",")[1] ?? "" });
    };
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });

/**
 * The message input. `destination` gives the current channel and thread. Call `showDraft` when it or the user changes.
 * @param {string} label
 * @param {() => { channel: string, threadTs?: string }} destination
 */
export function createComposer(label, destination) {
  const field = h("textarea", { rows: 1, "aria-label": label, placeholder: `${label}…` });
  const completions = createCompletions(field);
  const chips = h("div", { class: "chips" });
  const picker = h("input", { type: "file", multiple: true, hidden: true, onchange: pick });
  /** @type {File[]} */
  let files = [];
  /** @type {Map<string, { text: string, files: File[] }>} */
  const drafts = new Map();
  let shownKey = "";

  /** Each person has their own draft in each place, so that nothing is sent where it was not typed. */
  function showDraft() {
    const key = JSON.stringify([state.user, destination()]);
    if (key === shownKey) return;
    drafts.set(shownKey, { text: field.value, files });
    shownKey = key;
    field.value = drafts.get(key)?.text ?? "";
    attach(drafts.get(key)?.files ?? []);
  }

  /** @param {File[]} next */
  function attach(next) {
    files = next;
    /** @param {File} file */
    const remove = (file) =>
      iconButton("close", `Remove ${file.name}`, {
        onclick: () => attach(files.filter((it) => it !== file)),
      });
    chips.replaceChildren(...files.map((file) => h("span", {}, icon("file"), file.name, remove(file))));
  }

  function pick() {
    attach([...files, ...(picker.files ?? [])]);
    picker.value = "";
  }

  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    showDraft();
    const [text, attached, key, place] = [field.value.trim(), files, shownKey, destination()];
    if (!text && attached.length === 0) return;
    field.value = "";
    attach([]);
    if (await send({ ...place, text, files: await Promise.all(attached.map(encode)) })) return;
    if (key !== shownKey) return void drafts.set(key, { text, files: attached });
    field.value ||= text;
    attach(attached);
  }

  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing && !event.defaultPrevented)
      void submit(event);
  });

  const form = h(
    "form",
    { class: "composer", onsubmit: (event) => void submit(event) },
    completions,
    chips,
    iconButton("attach", "Attach a file", { onclick: () => picker.click() }),
    field,
    iconButton("send", "Send", { type: "submit" }),
    picker,
  );
  return { form, field, showDraft };
}
