import { $, h, icon, whenChanged } from "../dom.js";
import { act, send } from "../server.js";
import { channel, go, placeName, state } from "../state.js";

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

function place(id, iconName, label) {
  function open() {
    go(id);
    if (id === "home") void act("openHome");
  }
  const marks = { "aria-current": id === state.channel && "page", class: state.unread.has(id) && "unread" };
  return h("button", { ...marks, "data-place": id, onclick: open }, icon(iconName), h("span", {}, label));
}

const channelNamed = (wanted) =>
  state.channels.find(({ id, name }) => id === wanted || name === wanted?.replace("#", ""));

function suggestion({ label, text, channel: wanted }) {
  function tryIt() {
    const named = channelNamed(wanted);
    const current = channel(state.channel);
    const target = (named ?? (current?.hasBot ? current : channel(state.dm))).id;
    if (target !== state.channel) go(target);
    void send({ channel: target, text });
  }
  return h(
    "button",
    { class: "suggestion", title: text, onclick: tryIt },
    icon("play"),
    h("span", {}, label),
  );
}

function control({ label, channel: wanted }, index) {
  async function run({ currentTarget: button }) {
    if (wanted) go(channelNamed(wanted).id);
    button.disabled = true;
    await act("control", { index });
    button.disabled = false;
  }
  return h("button", { onclick: run }, label);
}

const drawPlaces = whenChanged((channels, suggestions) => {
  const focused = document.activeElement?.dataset.place;
  const rooms = channels.filter(({ type }) => type !== "im");
  const sections = [
    section(
      "Channels",
      rooms.map(({ id, type, name }) => place(id, type, name)),
    ),
    section("Apps", [place(state.dm, "im", placeName(state.dm)), place("home", "home", "App Home")]),
    section("Things to try", suggestions.map(suggestion)),
  ];
  $("#places").replaceChildren(...sections.filter(Boolean));
  if (focused) $(`[data-place="${CSS.escape(focused)}"]`)?.focus();
});

const drawControls = whenChanged((controls) => $("#controls").replaceChildren(...controls.map(control)));

const drawConnection = whenChanged((online, connected) => {
  const botStatus = connected ? "Bot connected" : "Bot not connected";
  $("#connection").textContent = online ? botStatus : "Reconnecting…";
  $("#connection").classList.toggle("up", online && connected);
});

export function drawSidebar() {
  drawPlaces(state.channels, state.suggestions, state.channel, [...state.unread]);
  drawControls(state.controls);
  drawConnection(state.online, state.connected);
}
