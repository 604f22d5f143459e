import { h, iconButton } from "../dom.js";

/** @import { Child } from "../dom.js" */

/**
 * Opens a dialog. Its buttons and the Escape key only call the callbacks: the caller must close it.
 * @param {object} options
 * @param {string} options.title
 * @param {Child} options.body
 * @param {string} [options.cancel]
 * @param {string} [options.confirm]
 * @param {string} [options.style]
 * @param {() => void} options.oncancel
 * @param {() => void} options.onconfirm
 */
export function openDialog({
  title,
  body,
  cancel = "Close",
  confirm,
  style = "primary",
  oncancel,
  onconfirm,
}) {
  /** @type {(action: () => void) => EventListener} */
  const withoutDefault = (action) => (event) => {
    event.preventDefault();
    action();
  };
  const dialog = h(
    "dialog",
    { "aria-label": title, oncancel: withoutDefault(oncancel), onclose: () => dialog.remove() },
    h(
      "form",
      { novalidate: true, "data-surface": true, onsubmit: withoutDefault(() => confirm && onconfirm()) },
      h("div", { class: "body" }, body),
      h(
        "footer",
        {},
        h("button", { type: "button", class: "button", onclick: oncancel }, cancel),
        confirm && h("button", { class: `button ${style}` }, confirm),
      ),
      // Last in the document and first on screen, so that the focus starts in the form.
      h("header", {}, h("h2", {}, title), iconButton("close", "Dismiss", { onclick: oncancel })),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
