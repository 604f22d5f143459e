import { $, h, icon, iconButton, whenChanged } from "../dom.js";
import { act, send, toast } from "../server.js";
import { channel, go, placeName, state, update } from "../state.js";

/** @import { Snapshot } from "../../feed.ts" */
/** @import { IconName } from "../dom.js" */

const menu = iconButton("menu", "Menu", {
  id: "menu",
  "aria-controls": "sidebar",
  onclick: () => update({ menuOpen: true }),
});
$("main .bar").prepend(menu);
$("#backdrop").addEventListener("click", () => update({ menuOpen: false }));

/**
 * @param {string} title
 * @param {Element[]} items
 */
const section = (title, items) =>
  items.length > 0 &&
  h(
    "section",
    { "aria-label": title },
    h("h2", {}, title),
    h(
      "ul",
      {},
      items.map((item) => h("li", {}, item)),
    ),
  );

/**
 * @param {string} id
 * @param {IconName} iconName
 * @param {string} label
 */
function place(id, iconName, label) {
  function open() {
    go(id);
    if (id === "home") void act({ action: "openHome" });
  }
  const attributes = {
    "aria-current": id === state.channel && "page",
    class: state.unread.has(id) && "unread",
  };
  return h(
    "button",
    { ...attributes, "data-place": id, onclick: open },
    icon(iconName),
    h("span", {}, label),
  );
}

/** @param {string | undefined} wanted */
const channelNamed = (wanted) =>
  state.channels.find(({ id, name }) => id === wanted || name === wanted?.replace("#", ""));

/** @param {Snapshot["suggestions"][number]} suggestion */
function suggestion({ label, text, channel: wanted }) {
  function tryIt() {
    const named = channelNamed(wanted);
    const current = channel(state.channel);
    const target = named?.id ?? (current?.hasBot ? current.id : state.dm);
    go(target, target === state.channel ? state.thread : null);
    void send({ channel: target, text });
  }
  return h(
    "button",
    { class: "suggestion", title: text, onclick: tryIt },
    icon("play"),
    h("span", {}, label),
  );
}

/**
 * @param {Snapshot["controls"][number]} control
 * @param {number} index
 */
function control({ label, channel: wanted, note }, index) {
  const button = h("button", { onclick: () => void run() }, label);
  async function run() {
    const target = channelNamed(wanted);
    if (target) {
      go(target.id);
      state.controlledAt = Date.now() / 1000;
    }
    if (note) toast(note);
    button.disabled = true;
    await act({ action: "control", index });
    button.disabled = false;
  }
  return button;
}

/**
 * The last two arguments are there only to cause a redraw when they change.
 * @type {(channels: Snapshot["channels"], suggestions: Snapshot["suggestions"], current: string, unread: string[]) => void}
 */
const drawPlaces = whenChanged((channels, suggestions) => {
  const focused = document.activeElement?.getAttribute("data-place");
  const listed = channels.filter(({ type }) => type !== "im");
  const sections = [
    section(
      "Channels",
      listed.map(({ id, type, name }) => place(id, type === "mpim" ? "im" : type, name)),
    ),
    section("Apps", [place(state.dm, "im", placeName(state.dm)), place("home", "home", "App Home")]),
    section("Things to try", suggestions.map(suggestion)),
  ];
  $("#places").replaceChildren(...sections.filter((it) => it !== false));
  for (const button of $("#places").querySelectorAll("button"))
    if (button.dataset.place === focused) button.focus();
});

/** @type {(controls: Snapshot["controls"]) => void} */
const drawControls = whenChanged((controls) => $("#controls").replaceChildren(...controls.map(control)));

/** @type {(online: boolean, connected: boolean) => void} */
const drawConnection = whenChanged((online, connected) => {
  const botStatus = connected ? "Bot connected" : "Bot not connected";
  $("#connection").textContent = online ? botStatus : "Reconnecting…";
  $("#connection").classList.toggle("up", online && connected);
});

/** @type {(open: boolean) => void} */
const drawMenu = whenChanged((open) => {
  document.body.classList.toggle("menu-open", open);
  menu.ariaExpanded = String(open);
  if (open) $("#places button").focus();
});

export function drawSidebar() {
  drawPlaces(state.channels, state.suggestions, state.channel, [...state.unread]);
  drawMenu(state.menuOpen);
  drawControls(state.controls);
  drawConnection(state.online, state.connected);
}
