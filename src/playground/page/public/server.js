import { $ } from "./dom.js";
import { channel, isReply, state, update } from "./state.js";

const RECONNECT_MS = 500;
const TOAST_MS = 6000;

let socket;
let toastTimer;

function toast(text) {
  const element = $("#toast");
  element.textContent = text;
  element.togglePopover(true);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.togglePopover(false), TOAST_MS);
}

/** Does something as the present person. Resolves to the result, or shows the error and resolves to nothing. */
export async function act(action, details = {}) {
  const body = JSON.stringify({ action, user: state.user, ...details });
  const response = await fetch("/page/act", { method: "POST", body }).catch(() => undefined);
  if (response?.ok) return response.json();
  toast(response ? await response.text() : "The playground is not running.");
  return undefined;
}

function openIfAnswer(message) {
  if (message.bot_id !== state.bot.botId || !isReply(message) || message.channel !== state.channel) return;
  const forMe =
    state.awaited.delete(message.thread_ts) || (!state.thread && message.pings.includes(state.user));
  // A reply that is half typed would end up in the wrong thread.
  if (forMe && !$("#thread:not([hidden]) textarea")?.value) state.thread = message.thread_ts;
}

/** Sends typed text. Resolves to whether it went. */
export async function send(typed) {
  const sent = await act("type", typed);
  if (!sent?.ts) return Boolean(sent);
  state.awaited.add(sent.thread_ts ?? sent.ts);
  // A quick bot answers before this request returns.
  for (const message of state.byTs.values()) if (message.ts > sent.ts) openIfAnswer(message);
  update();
  return true;
}

const FRAMES = {
  snapshot({ messages, ...rest }) {
    Object.assign(state, rest, { online: true, byTs: new Map(messages.map((it) => [it.ts, it])) });
    if (state.channel === "home") return void act("openHome");
    if (channel(state.channel)) return;
    state.channel = state.channel?.startsWith("D")
      ? state.dm
      : state.channels.find(({ type }) => type !== "im").id;
    state.thread = null;
  },
  patch: (patch) => Object.assign(state, patch),
  posted(message) {
    state.byTs.set(message.ts, message);
    if (message.channel !== state.channel) state.unread.add(message.channel);
    openIfAnswer(message);
  },
  updated: (message) => state.byTs.set(message.ts, message),
  deleted: (message) => state.byTs.delete(message.ts),
};

/** Follows what one person sees, and keeps trying while the playground is away. */
export function connect(user) {
  socket?.close();
  const own = new WebSocket(`ws://${location.host}/page/feed?user=${encodeURIComponent(user)}`);
  socket = own;
  own.addEventListener("message", (event) => {
    const { kind, data } = JSON.parse(event.data);
    FRAMES[kind](data);
    update();
  });
  own.addEventListener("close", () => {
    if (socket !== own) return;
    update({ online: false });
    setTimeout(() => socket === own && connect(user), RECONNECT_MS);
  });
}
