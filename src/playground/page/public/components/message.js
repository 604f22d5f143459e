import { h, icon, iconButton } from "../dom.js";
import { renderAttachment, renderBlocks } from "../render/blocks.js";
import { emojify } from "../render/emoji.js";
import { renderMrkdwn } from "../render/mrkdwn.js";
import { go, person } from "../state.js";
import { avatar } from "./avatar.js";

/** @import { SlackFile } from "../../../workspace/files.ts" */
/** @import { Message } from "../../../workspace/message.ts" */

/** @param {string} ts */
const timeOf = (ts) => new Date(Number(ts) * 1000).toLocaleTimeString([], { timeStyle: "short" });

/** @param {number} count */
export const replyCount = (count) => `${count} ${count === 1 ? "reply" : "replies"}`;

/** @param {SlackFile} file */
function sharedFile({ id, title, name, mimetype, size }) {
  const href = `/page/files/${id}`;
  if (/^image\/(png|jpeg|gif|webp)$/.test(mimetype))
    return h("a", { href, target: "_blank" }, h("img", { class: "picture", src: href, alt: title }));
  const sizeLabel = size < 1000 ? `${size} B` : `${Math.round(size / 1000)} kB`;
  return h(
    "a",
    { class: "file", href, download: name },
    icon("file"),
    h("strong", {}, title),
    h("small", {}, sizeLabel),
  );
}

/**
 * @param {Message} message
 * @param {() => void} open
 */
function threadLink({ reply_users = [], reply_count = 0, latest_reply }, open) {
  return h(
    "button",
    { class: "thread-link", onclick: open },
    reply_users.map((id) => avatar(id, person(id)?.real_name ?? id)),
    h("strong", {}, replyCount(reply_count)),
    latest_reply && h("small", {}, `Last at ${timeOf(latest_reply)}`),
  );
}

/** @param {NonNullable<Message["reactions"]>[number]} reaction */
const reaction = ({ name, count }) =>
  h("span", { role: "img", "aria-label": name }, `${emojify(`:${name}:`)} ${count}`);

/**
 * @param {Message} message
 * @param {boolean} inThread
 */
export function renderMessage(message, inThread) {
  const { ts, channel, visibleTo, reactions, blocks = [], reply_count: replies = 0 } = message;
  const name = message.username ?? person(message.user)?.real_name ?? "Unknown";
  const surface = { channel, ts };
  const open = () => go(channel, message.thread_ts ?? ts);
  // Apart from tables, a person's blocks only repeat their text, without its formatting.
  const useBlocks = message.bot_id && blocks.length > 0;

  return h(
    "article",
    {
      class: ["message", visibleTo && "ephemeral", message.stream && "streaming"].filter(Boolean).join(" "),
      "aria-label": `Message from ${name}`,
      "data-surface": true,
    },
    visibleTo && h("p", { class: "only-you" }, icon("eye"), "Only visible to you"),
    avatar(message.user, name),
    h(
      "div",
      { class: "body" },
      h(
        "header",
        {},
        h("strong", {}, name),
        message.bot_id && h("span", { class: "badge" }, "App"),
        h("time", {}, timeOf(ts)),
        message.edited && !message.bot_id && h("small", {}, "(edited)"),
      ),
      useBlocks
        ? renderBlocks(blocks, surface)
        : message.text && h("div", { class: "text" }, renderMrkdwn(message.text)),
      !useBlocks &&
        renderBlocks(
          blocks.filter(({ type }) => type === "table"),
          surface,
        ),
      message.attachments?.map((attachment) => renderAttachment(attachment, surface)),
      message.files?.map(sharedFile),
      reactions && h("div", { class: "reactions" }, reactions.map(reaction)),
      !inThread && replies > 0 && threadLink(message, open),
    ),
    !inThread && !visibleTo && iconButton("im", "Reply in thread", { onclick: open }),
  );
}
