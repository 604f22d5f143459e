import { $, whenChanged } from "../dom.js";
import { renderBlocks } from "../render/blocks.js";
import { shownIn } from "../render/controls.js";
import { emojify } from "../render/emoji.js";
import { act } from "../server.js";
import { state } from "../state.js";
import { openDialog } from "./dialog.js";

/** @import { Snapshot } from "../../feed.ts" */

/** @type {HTMLDialogElement | undefined} */
let dialog;

async function submit() {
  const fields = [...(dialog?.querySelectorAll(".field") ?? [])];
  const values = Object.fromEntries(
    fields.flatMap(shownIn).map(({ blockId, selected }) => [blockId, selected]),
  );
  const { errors = {} } = (await act({ action: "submit", values })) ?? {};
  for (const field of fields)
    $(".error", field).textContent = errors[field.getAttribute("data-block") ?? ""] ?? "";
}

/** @type {(view: Snapshot["modal"]) => void} */
const draw = whenChanged((view) => {
  dialog?.close();
  dialog =
    view?.type !== "modal"
      ? undefined
      : openDialog({
          title: emojify(view.title.text),
          body: renderBlocks(view.blocks, "modal"),
          cancel: view.close?.text,
          confirm: view.submit?.text,
          oncancel: () => void act({ action: "closeModal" }),
          onconfirm: () => void submit(),
        });
});

export const drawModal = () => draw(state.modal);
