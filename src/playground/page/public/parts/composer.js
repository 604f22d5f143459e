import { h, icon, iconButton } from "../dom.js";
import { send } from "../server.js";
import { createCompletions } from "./completions.js";

const encode = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve({ name: file.name, mimetype: file.type, data: reader.result.split(",")[1] ?? "" });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });

/** A box to write in. `destination` says where its text goes at the time of sending. */
export function createComposer(label, destination) {
  const field = h("textarea", { rows: 1, "aria-label": label, placeholder: `${label}…` });
  const completions = createCompletions(field);
  const chips = h("div", { class: "chips" });
  const picker = h("input", { type: "file", multiple: true, hidden: true, onchange: pick });
  let files = [];

  function attach(next) {
    files = next;
    const remove = (file) =>
      iconButton("close", `Remove ${file.name}`, {
        onclick: () => attach(files.filter((it) => it !== file)),
      });
    chips.replaceChildren(...files.map((file) => h("span", {}, icon("file"), file.name, remove(file))));
  }

  function pick() {
    attach([...files, ...picker.files]);
    picker.value = "";
  }

  async function submit(event) {
    event.preventDefault();
    const [text, attached] = [field.value.trim(), files];
    if (!text && attached.length === 0) return;
    field.value = "";
    attach([]);
    if (await send({ ...destination(), text, files: await Promise.all(attached.map(encode)) })) return;
    field.value ||= text;
    attach(attached);
  }

  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing && !event.defaultPrevented)
      void submit(event);
  });

  return h(
    "form",
    { class: "composer", onsubmit: submit },
    completions,
    chips,
    iconButton("attach", "Attach a file", { onclick: () => picker.click() }),
    field,
    iconButton("send", "Send", { type: "submit" }),
    picker,
  );
}
