import { $, whenChanged } from "./dom.js";
import { drawModal } from "./components/modal.js";
import { drawPanes } from "./components/panes.js";
import { drawSidebar } from "./components/sidebar.js";
import { drawSwitcher } from "./components/switcher.js";
import { connect } from "./server.js";
import { changes, state, update } from "./state.js";

/** @type {(user: string, channel: string, thread: string | null) => void} */
const updateUrl = whenChanged((user, channel, thread) =>
  history.replaceState(
    null,
    "",
    `/?${new URLSearchParams({ user, channel, ...(thread && { thread_ts: thread }) })}`,
  ),
);

let scheduled = false;

function draw() {
  scheduled = false;
  $("#locked").hidden = !state.locked;
  $("#stage").hidden = $("#sidebar").hidden = state.locked;
  if (!state.loaded) return;
  $("#notice").textContent = state.notice;
  $("#notice").hidden = !state.notice;
  drawSidebar();
  drawSwitcher();
  drawPanes();
  drawModal();
  updateUrl(state.user, state.channel, state.thread);
}

changes.addEventListener("change", () => {
  if (!scheduled) requestAnimationFrame(draw);
  scheduled = true;
});

document.addEventListener("keydown", ({ key, defaultPrevented }) => {
  if (key !== "Escape" || defaultPrevented || document.querySelector("dialog[open]")) return;
  update(state.menuOpen ? { menuOpen: false } : { thread: null });
});

connect(state.user);
