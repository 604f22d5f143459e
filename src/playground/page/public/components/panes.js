import { $, h, icon, iconButton, setChildren, whenChanged } from "../dom.js";
import { renderBlocks } from "../render/blocks.js";
import { channel, isReply, messagesWhere, placeName, state, update } from "../state.js";
import { createComposer } from "./composer.js";
import { renderMessage, replyCount } from "./message.js";

/** @import { Snapshot } from "../../feed.ts" */
/** @import { Message } from "../../../workspace/message.ts" */

/** @typedef {Snapshot["channels"][number]} Channel */

const NEAR_END_PX = 80;

/**
 * Draws only the messages that changed, and stays at the end unless the reader has scrolled away.
 * @param {HTMLElement} element
 * @param {boolean} inThread
 * @returns {(place: string, items: (Message | Element)[]) => void}
 */
function messageList(element, inThread) {
  /** @type {WeakMap<Message, Element>} */
  const nodes = new WeakMap();
  let shownPlace = "";
  let following = true;
  const follow = () => following && element.scrollTo(0, element.scrollHeight);
  element.addEventListener("scroll", () => {
    following = element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_END_PX;
  });
  element.addEventListener("load", follow, { capture: true });

  /** @param {Message | Element} item */
  function nodeFor(item) {
    if (item instanceof Element) return item;
    const node = nodes.get(item) ?? renderMessage(item, inThread);
    nodes.set(item, node);
    return node;
  }

  return (place, items) => {
    following ||= place !== shownPlace;
    shownPlace = place;
    setChildren(element, items.map(nodeFor));
    follow();
  };
}

const drawMessages = messageList($("#messages"), false);
const drawReplies = messageList($("#replies"), true);
const composer = createComposer("Message", () => ({ channel: state.channel }));
const replyComposer = createComposer("Reply", () => ({
  channel: state.channel,
  threadTs: state.thread ?? undefined,
}));
const welcome = h("div", { class: "welcome" });
const divider = h("p", { class: "reply-count" });

$("main").append(composer.form);
$("#thread").append(replyComposer.form);
$("#thread .bar").append(iconButton("close", "Close thread", { onclick: () => update({ thread: null }) }));
$("#skip").addEventListener("click", () => ($("#thread").hidden ? composer : replyComposer).field.focus());

/** @param {Channel} channel */
function hint({ type, hasBot }) {
  if (type === "im") return "Only you and the bot see this. No mention is needed here.";
  return hasBot
    ? `Mention @${state.bot.name} to ask for something, and it answers in a thread.`
    : "The bot is not in this channel, so it hears nothing said here.";
}

/** @type {(place: Channel | undefined) => void} */
const drawHeading = whenChanged((place) => {
  if (!place) return $("#title").replaceChildren(icon("home"), "App Home");
  $("#title").replaceChildren(
    icon(place.type === "mpim" ? "im" : place.type),
    placeName(place.id).replace("#", ""),
  );
  $("#thread-place").textContent = placeName(place.id);
  welcome.replaceChildren(h("h2", {}, placeName(place.id)), h("p", {}, hint(place)));
  composer.field.placeholder = `Message ${placeName(place.id)}`;
});

/** @type {(home: Snapshot["home"]) => void} */
const drawHome = whenChanged((home) => {
  const content = home
    ? renderBlocks(home.blocks, "home")
    : h("p", { class: "muted" }, "The bot has published nothing here.");
  $("#home").replaceChildren(h("div", { class: "body", "data-surface": true }, content));
});

/** @param {Message | undefined} parent */
function drawThread(parent) {
  $("#thread").hidden = !parent;
  if (!parent) return;
  const replies = messagesWhere((message) => isReply(message) && message.thread_ts === parent.ts);
  divider.textContent = replyCount(parent.reply_count ?? 0);
  drawReplies(parent.ts, [parent, divider, ...replies]);
}

/**
 * The focus follows a thread that opens or closes, unless that would interrupt typing or raise a phone's keyboard.
 * @type {(channel: string, thread: string | undefined) => void}
 */
const moveFocus = whenChanged((_channel, thread) => {
  const focused = document.activeElement;
  if (focused instanceof HTMLTextAreaElement && focused.value && focused.checkVisibility()) return;
  if (matchMedia("(pointer: coarse)").matches) return;
  (thread ? replyComposer : composer).field.focus();
});

export function drawPanes() {
  const place = channel(state.channel);
  $("#home").hidden = Boolean(place);
  $("#messages").hidden = composer.form.hidden = !place;
  composer.showDraft();
  replyComposer.showDraft();
  drawHeading(place);
  drawHome(state.home);
  const parent = place && state.thread ? state.byTs.get(state.thread) : undefined;
  drawThread(parent);
  moveFocus(state.channel, parent?.ts);
  /** @param {Message} message */
  const inChannel = (message) => !isReply(message) || message.subtype === "thread_broadcast";
  drawMessages(state.channel, [
    welcome,
    ...messagesWhere((it) => it.channel === state.channel && inChannel(it)),
  ]);
}
