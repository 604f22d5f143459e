import { $, whenChanged } from "./dom.js";
import { drawModal } from "./parts/modal.js";
import { drawPanes } from "./parts/panes.js";
import { drawSidebar } from "./parts/sidebar.js";
import { drawSwitcher } from "./parts/switcher.js";
import { connect } from "./server.js";
import { changes, state } from "./state.js";

const keepInAddress = whenChanged((user, channel, thread) =>
  history.replaceState(
    null,
    "",
    `/?${new URLSearchParams({ user, channel, ...(thread && { thread_ts: thread }) })}`,
  ),
);

let scheduled = false;

function draw() {
  scheduled = false;
  if (!state.people) return;
  $("#notice").textContent = state.notice;
  $("#notice").hidden = !state.notice;
  drawSidebar();
  drawSwitcher();
  drawPanes();
  drawModal();
  keepInAddress(state.user, state.channel, state.thread);
}

changes.addEventListener("change", () => {
  if (!scheduled) requestAnimationFrame(draw);
  scheduled = true;
});

connect(state.user);
