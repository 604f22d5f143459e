import { $, h, icon, iconButton, setChildren, whenChanged } from "../dom.js";
import { renderBlocks } from "../render/blocks.js";
import { channel, isReply, messagesWhere, placeName, state, update } from "../state.js";
import { createComposer } from "./composer.js";
import { renderMessage, replyCount } from "./message.js";

const NEAR_END_PX = 80;

/** Draws only the messages that changed, and stays at the end unless the reader has scrolled away. */
function messageList(element, inThread) {
  const nodes = new WeakMap();
  let shownPlace;
  let following = true;
  const follow = () => following && element.scrollTo(0, element.scrollHeight);
  element.addEventListener("scroll", () => {
    following = element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_END_PX;
  });
  element.addEventListener("load", follow, { capture: true });

  return (place, items) => {
    following ||= place !== shownPlace;
    shownPlace = place;
    for (const item of items)
      if (!nodes.has(item)) nodes.set(item, item instanceof Node ? item : renderMessage(item, inThread));
    setChildren(
      element,
      items.map((item) => nodes.get(item)),
    );
    follow();
  };
}

const drawMessages = messageList($("#messages"), false);
const drawReplies = messageList($("#replies"), true);
const composer = createComposer("Message", () => ({ channel: state.channel }));
const replyComposer = createComposer("Reply", () => ({ channel: state.channel, threadTs: state.thread }));
const welcome = h("div", { class: "welcome" });
const divider = h("p", { class: "reply-count" });

$("main").append(composer);
$("#thread").append(replyComposer);
$("#thread .bar").append(iconButton("close", "Close thread", { onclick: () => update({ thread: null }) }));

function hint({ type, hasBot }) {
  if (type === "im") return "Only you and the bot see this. No mention is needed here.";
  return hasBot
    ? `Mention @${state.bot.name} to ask for something, and it answers in a thread.`
    : "The bot is not in this channel, so it hears nothing said here.";
}

const drawHeading = whenChanged((place) => {
  if (!place) return $("#title").replaceChildren(icon("home"), "App Home");
  $("#title").replaceChildren(icon(place.type), placeName(place.id).replace("#", ""));
  $("#thread-place").textContent = placeName(place.id);
  welcome.replaceChildren(h("h2", {}, placeName(place.id)), h("p", {}, hint(place)));
  composer.querySelector("textarea").placeholder = `Message ${placeName(place.id)}`;
});

const drawHome = whenChanged((home) => {
  const content = home
    ? renderBlocks(home.blocks, "home")
    : h("p", { class: "muted" }, "The bot has published nothing here.");
  $("#home").replaceChildren(h("div", { class: "body", "data-surface": true }, content));
});

function drawThread(parent) {
  $("#thread").hidden = !parent;
  if (!parent) return;
  const replies = messagesWhere((message) => isReply(message) && message.thread_ts === parent.ts);
  divider.textContent = replyCount(parent.reply_count ?? 0);
  drawReplies(parent.ts, [parent, divider, ...replies]);
}

export function drawPanes() {
  const place = channel(state.channel);
  $("#home").hidden = Boolean(place);
  $("#messages").hidden = composer.hidden = !place;
  drawHeading(place);
  drawHome(state.home);
  drawThread(place && state.byTs.get(state.thread));
  const inChannel = (message) => !isReply(message) || message.subtype === "thread_broadcast";
  drawMessages(state.channel, [
    welcome,
    ...messagesWhere((it) => it.channel === state.channel && inChannel(it)),
  ]);
}
