import { $ } from "./dom.js";
import { channel, isReply, state, update } from "./state.js";

/** @import { ActionRequest, ActionResult } from "../actions.ts" */
/** @import { Frame, Snapshot } from "../feed.ts" */
/** @import { Message } from "../../workspace/message.ts" */

const RECONNECT_MS = 500;
const TOAST_MS = 6000;

// The browser keeps the key, so that a reload or a message's link needs none.
const given = new URLSearchParams(location.search).get("key");
if (given) localStorage.setItem("key", given);

/**
 * @param {string} path
 * @param {Record<string, string>} [query]
 */
const withKey = (path, query) =>
  `${path}?${new URLSearchParams({ ...query, key: localStorage.getItem("key") ?? "" })}`;

/** @type {WebSocket | undefined} */
let socket;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let toastTimer;

/** @param {string} text */
export function toast(text) {
  const element = $("#toast");
  element.textContent = text;
  element.togglePopover(true);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.togglePopover(false), TOAST_MS);
}

/**
 * Performs an action as the selected user. On failure, shows the error and resolves to undefined.
 * @param {ActionRequest} request
 * @returns {Promise<ActionResult | undefined>}
 */
export async function act(request) {
  const body = JSON.stringify({ ...request, user: state.user });
  const response = await fetch(withKey("/page/act"), { method: "POST", body }).catch(() => undefined);
  if (response?.ok) return response.json();
  toast(response ? await response.text() : "The playground is not running.");
  return undefined;
}

/** @param {Message} message */
function openIfAnswer(message) {
  if (!message.thread_ts || !isReply(message)) return;
  if (message.bot_id !== state.bot.botId || message.channel !== state.channel) return;
  const followsControl = !state.thread && Number(message.thread_ts) >= state.controlledAt;
  if (followsControl) state.controlledAt = Infinity;
  const forMe =
    followsControl ||
    state.awaited.delete(message.thread_ts) ||
    (!state.thread && message.pings.includes(state.user));
  // Do not switch threads while the user is typing a reply: it would go to the wrong thread.
  const typing = !$("#thread").hidden && $("#thread").querySelector("textarea")?.value;
  if (forMe && !typing) state.thread = message.thread_ts;
}

/**
 * Sends typed text. Resolves to whether it was sent.
 * @param {Omit<Extract<ActionRequest, { action: "type" }>, "action">} typed
 */
export async function send(typed) {
  const sent = await act({ action: "type", ...typed });
  if (!sent?.ts) return Boolean(sent);
  state.awaited.add(sent.thread_ts ?? sent.ts);
  // The bot may have answered before this request returned.
  for (const message of state.byTs.values()) if (message.ts > sent.ts) openIfAnswer(message);
  update();
  return true;
}

/** @param {Snapshot} snapshot */
function applySnapshot({ messages, ...rest }) {
  update({
    ...rest,
    loaded: true,
    online: true,
    locked: false,
    byTs: new Map(messages.map((it) => [it.ts, it])),
  });
  if (state.channel === "home") return void act({ action: "openHome" });
  if (channel(state.channel)) return;
  const firstChannel = state.channels.find(({ type }) => type !== "im");
  state.channel = state.channel.startsWith("D") || !firstChannel ? state.dm : firstChannel.id;
  state.thread = null;
}

/** @param {Frame} frame */
function applyFrame({ kind, data }) {
  switch (kind) {
    case "snapshot":
      return applySnapshot(data);
    case "patch":
      return update(data);
    case "posted":
      state.byTs.set(data.ts, data);
      if (data.channel !== state.channel) state.unread.add(data.channel);
      return openIfAnswer(data);
    case "updated":
      return void state.byTs.set(data.ts, data);
    case "deleted":
      return void state.byTs.delete(data.ts);
  }
}

/**
 * Subscribes to one user's feed, and reconnects whenever the connection closes.
 * @param {string} user
 */
export function connect(user) {
  socket?.close();
  const own = new WebSocket(withKey(`ws://${location.host}/page/feed`, { user }));
  socket = own;
  own.addEventListener("message", (event) => {
    applyFrame(JSON.parse(event.data));
    update();
  });
  const reconnect = async () => {
    const response = await fetch(withKey("/page/key")).catch(() => undefined);
    if (socket !== own) return;
    update({ online: false, locked: response?.status === 403 });
    setTimeout(() => socket === own && connect(user), RECONNECT_MS);
  };
  own.addEventListener("close", () => void reconnect());
}
