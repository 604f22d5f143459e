import { h, iconButton } from "../dom.js";

/** Opens a dialog. It stays until it is closed, whatever the person presses. */
export function openDialog({
  title,
  body,
  cancel = "Close",
  confirm,
  style = "primary",
  oncancel,
  onconfirm,
}) {
  const instead = (action) => (event) => {
    event.preventDefault();
    action();
  };
  const dialog = h(
    "dialog",
    { "aria-label": title, oncancel: instead(oncancel), onclose: () => dialog.remove() },
    h(
      "form",
      { novalidate: true, "data-surface": true, onsubmit: instead(() => confirm && onconfirm()) },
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
