const query = new URLSearchParams(location.search);
const [, linkedChannel, seconds, micros] = /^\/archives\/(\w+)\/p(\d+)(\d{6})$/.exec(location.pathname) ?? [];

/** All that the page shows. The feed fills in the rest: people, channels, views and so on. */
export const state = {
  user: query.get("user") ?? "",
  /** A channel's id, or "home". */
  channel: linkedChannel ?? query.get("channel"),
  thread: query.get("thread_ts") ?? (seconds ? `${seconds}.${micros}` : null),
  online: false,
  byTs: new Map(),
  unread: new Set(),
  /** Threads in which this page has spoken, and which open when the bot answers. */
  awaited: new Set(),
};

export const changes = new EventTarget();

export function update(patch = {}) {
  Object.assign(state, patch);
  changes.dispatchEvent(new Event("change"));
}

export function go(channel, thread = null) {
  state.unread.delete(channel);
  update({ channel, thread });
}

export const person = (id) => state.people.find((it) => it.id === id);

export const channel = (id) => state.channels.find((it) => it.id === id);

export const placeName = (id) =>
  id === state.dm ? person(state.bot.userId).real_name : `#${channel(id)?.name ?? id}`;

export const isReply = (message) => Boolean(message.thread_ts) && message.thread_ts !== message.ts;

export const messagesWhere = (keep) => [...state.byTs.values()].filter(keep).sort((a, b) => a.ts - b.ts);
