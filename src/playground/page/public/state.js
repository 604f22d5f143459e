/** @import { Snapshot } from "../feed.ts" */
/** @import { Message } from "../../workspace/message.ts" */

/**
 * The channel and thread that an address on this server names: the page's own, or a message's permalink.
 * @param {Pick<URL, "pathname" | "search">} url
 */
export function placeIn({ pathname, search }) {
  const query = new URLSearchParams(search);
  const [, channel, seconds, micros] = /^\/archives\/(\w+)(?:\/p(\d+)(\d{6}))?$/.exec(pathname) ?? [];
  return {
    channel: channel ?? query.get("channel") ?? "",
    thread: query.get("thread_ts") ?? (seconds ? `${seconds}.${micros}` : null),
  };
}

/**
 * @typedef {object} LocalState
 * @property {string} channel A channel's id, or "home".
 * @property {string | null} thread
 * @property {boolean} loaded Whether the first snapshot has arrived.
 * @property {boolean} locked Whether the playground refuses the key that this browser has, if any.
 * @property {boolean} menuOpen Whether a narrow screen shows the sidebar.
 * @property {boolean} online
 * @property {Map<string, Message>} byTs
 * @property {Set<string>} unread
 * @property {Set<string>} awaited Threads that this page has posted in. They open when the bot answers.
 * @property {number} controlledAt When a control was pressed, in epoch seconds. The first newer thread that the bot answers in opens.
 */

/**
 * Everything that the page shows. The server's snapshot replaces the empty values.
 * @type {LocalState & Omit<Snapshot, "messages">}
 */
export const state = {
  user: new URLSearchParams(location.search).get("user") ?? "",
  ...placeIn(location),
  menuOpen: false,
  online: false,
  byTs: new Map(),
  unread: new Set(),
  awaited: new Set(),
  controlledAt: Infinity,
  loaded: false,
  locked: false,
  bot: { userId: "", botId: "", appId: "", name: "" },
  dm: "",
  people: [],
  groups: [],
  channels: [],
  connected: false,
  notice: "",
  suggestions: [],
  controls: [],
  home: null,
  modal: null,
};

export const changes = new EventTarget();

/** @param {Partial<typeof state>} patch */
export function update(patch = {}) {
  Object.assign(state, patch);
  changes.dispatchEvent(new Event("change"));
}

/**
 * @param {string} channel
 * @param {string | null} thread
 */
export function go(channel, thread = null) {
  state.unread.delete(channel);
  update({ channel, thread, menuOpen: false });
}

/** @param {string | undefined} id */
export const person = (id) => state.people.find((it) => it.id === id);

/** @param {string} id */
export const channel = (id) => state.channels.find((it) => it.id === id);

/** @param {string} id */
export const placeName = (id) =>
  id === state.dm ? (person(state.bot.userId)?.real_name ?? state.bot.name) : `#${channel(id)?.name ?? id}`;

/** @param {Message} message */
export const isReply = (message) => Boolean(message.thread_ts) && message.thread_ts !== message.ts;

/** @param {(message: Message) => boolean} keep */
export const messagesWhere = (keep) =>
  [...state.byTs.values()].filter(keep).sort((a, b) => Number(a.ts) - Number(b.ts));
