import { h } from "../dom.js";
import { state } from "../state.js";

const TONES = 6;

/**
 * @param {string | undefined} id
 * @param {string} name
 */
export function avatar(id, name) {
  if (id === state.bot.userId) return h("img", { class: "avatar", src: "/page/logo.svg", alt: "" });
  const [initial = "?"] = name.toUpperCase();
  return h("span", {
    class: `avatar tone-${(initial.codePointAt(0) ?? 0) % TONES}`,
    "aria-hidden": "true",
    "data-initial": initial,
  });
}
