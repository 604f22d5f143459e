import { $, h, whenChanged } from "../dom.js";
import { connect } from "../server.js";
import { person, state } from "../state.js";
import { avatar } from "./avatar.js";

const select = $("#switcher select");

select.addEventListener("change", () => {
  state.unread.clear();
  // At once, so that a click that beats the new snapshot is not made as the person before.
  state.user = select.value;
  connect(state.user);
});

function standing({ id, deleted, is_restricted, is_stranger }) {
  if (deleted) return "deactivated";
  if (is_stranger) return "other organisation";
  if (is_restricted) return "guest";
  return state.groups
    .filter(({ members }) => members.includes(id))
    .map(({ handle }) => `@${handle}`)
    .join(", ");
}

const draw = whenChanged((user, choices) => {
  $("#me").replaceChildren(avatar(user, person(user).real_name));
  select.replaceChildren(
    ...choices.map(([value, label]) => h("option", { value, selected: value === user }, label)),
  );
});

export function drawSwitcher() {
  const people = state.people.filter(({ is_bot }) => !is_bot);
  draw(
    state.user,
    people.map((it) => [it.id, [it.real_name, standing(it)].filter(Boolean).join(" · ")]),
  );
}
