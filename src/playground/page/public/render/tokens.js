import { h } from "../dom.js";
import { toast } from "../server.js";
import { channel, go, person, placeIn, placeName, state } from "../state.js";

/** @import { Child } from "../dom.js" */

/** @param {string} text */
export const unescape = (text) =>
  text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

/**
 * Only web and mail URLs become links, because others such as `javascript:` can run code.
 * @param {string} url
 * @param {Child[]} label
 */
export function link(url, ...label) {
  if (url.startsWith(`${location.origin}/archives/`)) return permalink(new URL(url), label);
  return /^(https?:\/\/|mailto:)/i.test(url)
    ? h("a", { href: url, title: url, target: "_blank", rel: "noreferrer" }, label)
    : h("span", {}, label);
}

/**
 * A link to a message opens in this page. Its address names the user, for whoever opens it in a new tab.
 * @param {URL} url
 * @param {Child[]} label
 */
function permalink(url, label) {
  url.searchParams.set("user", state.user);
  /** @param {Event} event */
  function open(event) {
    if (event instanceof MouseEvent && (event.ctrlKey || event.metaKey || event.shiftKey)) return;
    event.preventDefault();
    const place = placeIn(url);
    if (channel(place.channel)) go(place.channel, place.thread);
    else toast("That message is in a conversation that you are not in.");
  }
  return h("a", { href: url.href, onclick: open }, label);
}

/**
 * @param {string} text
 * @param {boolean} [mine]
 */
const pill = (text, mine) => h("span", { class: mine ? "mention mine" : "mention" }, text);

/** @type {Record<"user" | "channel" | "broadcast" | "usergroup", (id: string) => HTMLElement>} */
export const mention = {
  user: (id) => pill(`@${person(id)?.real_name ?? id}`, id === state.user),
  channel: (id) => pill(placeName(id)),
  broadcast: (range) => pill(`@${range}`, true),
  usergroup(id) {
    const group = state.groups.find((it) => it.id === id);
    return pill(`@${group?.handle ?? id}`, group?.members.includes(state.user));
  },
};

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
/** @type {Record<string, Intl.DateTimeFormatOptions["dateStyle"]>} */
const DATE_STYLES = { date: "long", date_short: "medium", date_long: "full" };

/** @param {Date} date */
function ago(date) {
  const seconds = (date.getTime() - Date.now()) / 1000;
  /** @type {[Intl.RelativeTimeFormatUnit, number][]} */
  const units = [
    ["day", 86_400],
    ["hour", 3600],
    ["minute", 60],
  ];
  const [unit, size] = units.find(([, length]) => Math.abs(seconds) >= length) ?? ["second", 1];
  return relative.format(Math.round(seconds / size), unit);
}

/**
 * @param {Date} date
 * @param {string} part
 */
function datePart(date, part) {
  if (part === "ago") return ago(date);
  if (part === "date_num") return date.toLocaleDateString("sv");
  if (part.startsWith("time"))
    return date.toLocaleTimeString([], { timeStyle: part === "time" ? "short" : "medium" });
  const days = Math.round(
    (new Date(date).setHours(0, 0, 0, 0) - new Date().setHours(0, 0, 0, 0)) / 86_400_000,
  );
  if (part.endsWith("_pretty") && Math.abs(days) <= 1) return relative.format(days, "day");
  return date.toLocaleDateString([], { dateStyle: DATE_STYLES[part.replace("_pretty", "")] });
}

/**
 * @param {number} timestamp
 * @param {string} format
 */
export function formatDate(timestamp, format, fallback = "") {
  const date = new Date(timestamp * 1000);
  return Number.isNaN(date.getTime())
    ? fallback
    : format.replace(/\{(\w+)\}/g, (_, part) => datePart(date, part));
}

/**
 * Draws one of Slack's `<…>` tokens.
 * @param {string} token
 */
export function renderToken(token) {
  const [target = "", ...rest] = unescape(token.slice(1, -1)).split("|");
  const label = rest.join("|");
  const [keyword, argument = "", format = ""] = target.split("^");
  if (target.startsWith("@")) return mention.user(target.slice(1));
  if (target.startsWith("#")) return mention.channel(target.slice(1));
  if (keyword === "!subteam") return mention.usergroup(argument);
  if (keyword === "!date") return formatDate(Number(argument), format, label);
  if (/^!(here|channel|everyone)$/.test(target)) return mention.broadcast(target.slice(1));
  return /^[a-z]+:/i.test(target) ? link(target, label || target) : unescape(token);
}

/**
 * Draws the tokens in a text, and hands the rest to `plain`.
 * @param {string} text
 * @param {(text: string) => string} plain
 */
export const withTokens = (text, plain = unescape) =>
  text.split(/(<[^<>\n]+>)/).map((part, index) => (index % 2 ? renderToken(part) : plain(part)));
