import { $, h, whenChanged } from "../dom.js";
import { connect } from "../server.js";
import { person, state } from "../state.js";
import { avatar } from "./avatar.js";

/** @import { Person } from "../../../workspace/directory.ts" */

const select = /** @type {HTMLSelectElement} */ ($("#switcher select"));

select.addEventListener("change", () => {
  state.unread.clear();
  // Set before the new snapshot arrives, so that an early click is not sent as the previous user.
  state.user = select.value;
  connect(state.user);
});

/** @param {Person} person */
function roleOf({ id, deleted, is_restricted, is_stranger }) {
  if (deleted) return "deactivated";
  if (is_stranger) return "other organisation";
  if (is_restricted) return "guest";
  return state.groups
    .filter(({ members }) => members.includes(id))
    .map(({ handle }) => `@${handle}`)
    .join(", ");
}

/** @type {(user: string, choices: [id: string, label: string][]) => void} */
const draw = whenChanged((user, choices) => {
  $("#me").replaceChildren(avatar(user, person(user)?.real_name ?? user));
  select.replaceChildren(
    ...choices.map(([value, label]) => h("option", { value, selected: value === user }, label)),
  );
});

export function drawSwitcher() {
  const people = state.people.filter(({ is_bot }) => !is_bot);
  draw(
    state.user,
    people.map((it) => [it.id, [it.real_name, roleOf(it)].filter(Boolean).join(" · ")]),
  );
}
