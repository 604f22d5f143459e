import { whenChanged } from "../dom.js";
import { renderBlocks } from "../render/blocks.js";
import { shownIn } from "../render/controls.js";
import { emojify } from "../render/emoji.js";
import { act } from "../server.js";
import { state } from "../state.js";
import { openDialog } from "./dialog.js";

let dialog;

async function submit() {
  const fields = [...dialog.querySelectorAll(".field")];
  const values = Object.fromEntries(
    fields.flatMap(shownIn).map(({ blockId, selected }) => [blockId, selected]),
  );
  const { errors = {} } = (await act("submit", { values })) ?? {};
  for (const field of fields) field.querySelector(".error").textContent = errors[field.dataset.block] ?? "";
}

const draw = whenChanged((view) => {
  dialog?.close();
  dialog =
    view &&
    openDialog({
      title: emojify(view.title.text),
      body: renderBlocks(view.blocks, "modal"),
      cancel: view.close?.text,
      confirm: view.submit?.text,
      oncancel: () => act("closeModal"),
      onconfirm: submit,
    });
});

export const drawModal = () => draw(state.modal);
