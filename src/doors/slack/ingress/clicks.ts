import type { View } from "@slack/types";
import type { BlockAction } from "@slack/bolt";
import type { ViewsUpdateResponse } from "@slack/web-api";
import type { Act } from "../../../core/approval.ts";
import type { Place } from "../../../core/request.ts";
import type { ActionId } from "../blocks.ts";
import { threadOf, type Door } from "../door.ts";
import { offerForm, submitOffer } from "../offers.ts";
import { answerForm, declineQuestion } from "../questions.ts";
import { queueRefresh, Subject, track } from "../views/open-views.ts";
import { publishHome, showLive } from "../views/refresh.ts";
import { formFor } from "../views/windows.ts";

const ACTS: Partial<Record<ActionId, Act>> = {
  approve: { kind: "approve" },
  approve_and_grant: { kind: "approve", grant: true },
  deny: { kind: "deny" },
  withdraw: { kind: "withdraw" },
  happened: { kind: "find", is: "happened" },
  did_not_happen: { kind: "find", is: "did_not_happen" },
  run_again: { kind: "find", is: "run_again" },
};

/** Handles a press of any of the bot's controls. A decision is stored before this resolves, and settled by a job. */
export async function onClick(door: Door, body: BlockAction): Promise<void> {
  const [pressed] = body.actions as {
    action_id: string;
    action_ts: string;
    value?: string;
    selected_option?: { value: string };
  }[];
  if (!pressed) return;
  const name = pressed.action_id.split(":", 1)[0];
  const words = pressed.selected_option
    ? pressed.selected_option.value.split(" ")
    : [name, ...(pressed.value ?? "").split(" ")];
  const [action, id = "", page] = words as [ActionId, string?, string?];
  const user = body.user.id;
  const place = placeOf(body);
  const stamp = { id: `click:${user}:${id}:${action}:${pressed.action_ts}`, place, at: Date.now() };
  const act = ACTS[action];

  const { view: open } = body;
  const subject = open?.private_metadata ? Subject.parse(JSON.parse(open.private_metadata)) : undefined;
  const pages = subject?.kind === "home" ? subject.pages : {};
  // A click shows that its view is open, however long ago it was drawn.
  const stillOpen =
    open && subject
      ? track(subject.kind === "home" ? user : open.id, { user, subject, pressed: id, hash: open.hash })
      : [];
  if (act) {
    await door.engine.click({ ...stamp, user, targets: [id], act }, stillOpen);
    return;
  }

  const show = (view: View): Promise<ViewsUpdateResponse> =>
    door.api.once(open?.type === "modal" ? "views.push" : "views.open", {
      trigger_id: body.trigger_id,
      view,
    });

  // Windows open outside the queue, since Slack allows three seconds for that.
  switch (action) {
    case "stop":
      await door.engine.stop({
        ...stamp,
        thread: threadOf(place, user),
        by: { kind: "person", id: user },
        run: id,
      });
      return;
    case "offer":
      if (page !== "ask") return submitOffer(door, id, user, stamp, body.message?.ts, stillOpen);
      await show(await offerForm(door, { id, ...place, thread: place.thread ?? body.message?.ts }));
      break;
    case "answer":
      await show(await answerForm(door, id, user));
      return;
    case "decline":
      return declineQuestion(door, id, user, place);
    case "revoke":
      // A grant that has run out meanwhile is simply gone from the page.
      await door.engine.controls.revoke(id, user).catch(() => {});
      await publishHome(door, user, pages);
      return queueRefresh(door);
    case "refresh":
      return publishHome(door, user, pages);
    case "list_back":
    case "list_on":
      return publishHome(door, user, { ...pages, [id]: Number(page) });
    case "page_back":
    case "page_on":
      return showLive(door, { user, subject: { kind: "details", id, page: Number(page) } }, (view) =>
        door.api.once("views.update", { view_id: open?.id, view }),
      );
    case "details":
      await showLive(door, { user, subject: { kind: "details", id, page: 0 } }, show);
      break;
    case "pick":
    case "edit":
    case "deny_with_reason":
      await show(await formFor(door, action, user, { id, ...place }));
      break;
    default:
  }
  await door.store.write(...stillOpen);
}

/** A click in a view has no channel, so a notice about it goes to the person's direct messages, and to their window. */
function placeOf({ channel, container, user, view }: BlockAction): Place {
  if (!channel) return { channel: user.id, view: view?.type === "modal" ? view.id : undefined };
  return {
    channel: channel.id,
    thread: (container as { thread_ts?: string }).thread_ts,
    direct: channel.id.startsWith("D"),
  };
}
