import type { View } from "@slack/types";
import type { ViewsUpdateResponse } from "@slack/web-api";
import { messageOf } from "../../../core/errors.ts";
import { digest } from "../../../core/ids.ts";
import type { Attempt } from "../../../core/outlet.ts";
import { refusalOf } from "../api.ts";
import type { Door } from "../door.ts";
import { homeView } from "./home.ts";
import { openView, refreshOf, track, trackedViews, untrack, type OpenView } from "./open-views.ts";
import { approvalsNamed, detailsFor } from "./windows.ts";

/** A view's content, and a digest that changes when the content does. A window is costly to draw, so that is put off. */
interface Drawing {
  drawn: string;
  view: () => Promise<View>;
}

async function drawingOf(door: Door, { user, subject, note, pressed }: OpenView): Promise<Drawing> {
  if (subject.kind === "home") {
    const view = await homeView(door, user, subject);
    return { drawn: digest(view), view: async () => view };
  }
  const approvals = await approvalsNamed(door, subject.id);
  return {
    drawn: digest([approvals, subject, note ? [note, pressed] : []]),
    view: () => detailsFor(door, user, approvals, subject, { note, pressed }),
  };
}

/** Shows a view that a person has just asked for, and keeps it current. `send` gives it to Slack. */
export async function showLive(
  door: Door,
  open: OpenView,
  send: (view: View) => Promise<ViewsUpdateResponse>,
): Promise<void> {
  const { drawn, view } = await drawingOf(door, open);
  const { id = "", hash } = (await send(await view())).view ?? {};
  const key = open.subject.kind === "home" ? open.user : id;
  // The refresh catches whatever changed while it was being drawn.
  await door.store.write(...track(key, { ...open, hash, drawn }), refreshOf(key));
}

export function publishHome(door: Door, user: string, pages: Record<string, number> = {}): Promise<void> {
  return showLive(door, { user, subject: { kind: "home", pages } }, (view) =>
    door.api.call("views.publish", { user_id: user, view }),
  );
}

/** Redraws each open view whose content has changed, the most recently used first. */
export async function refreshViews(door: Door, only: string | undefined, { signal }: Attempt): Promise<void> {
  const failures: unknown[] = [];
  for (const id of only ? [only] : await trackedViews(door)) {
    signal.throwIfAborted();
    // One view's failure must not keep the others from being updated.
    await refresh(door, id, signal).catch((error: unknown) => failures.push(error));
  }
  if (failures.length > 0) throw failures[0];
}

async function refresh(door: Door, id: string, signal: AbortSignal): Promise<void> {
  const { store, api, logger } = door;
  const { value: open, unchanged } = await store.read(openView(id));
  if (!open) return;
  const { drawn, view } = await drawingOf(door, open);
  if (drawn === open.drawn) return;
  const [method, target] =
    open.subject.kind === "home" ? ["views.publish", { user_id: id }] : ["views.update", { view_id: id }];
  try {
    const args = { ...target, hash: open.hash, view: await view() };
    const hash = (await api.call<ViewsUpdateResponse>(method, args, signal)).view?.hash;
    // If the person has acted meanwhile, the record is theirs, and the view is looked at again.
    const { ok } = await store.commit([unchanged], [openView(id).put({ ...open, hash, drawn })]);
    if (!ok) await store.write(refreshOf(id));
  } catch (error) {
    const refusal = refusalOf(error);
    if (!refusal) throw error;
    if (refusal === "hash_conflict") {
      const unknown = { ...open, hash: undefined, drawn: undefined };
      await store.commit([unchanged], [openView(id).put(unknown)]);
      return store.write(refreshOf(id));
    }
    // `not_found`: the window has been closed.
    if (refusal !== "not_found") logger.warn({ cause: messageOf(error) }, "gave up on redrawing a view");
    await store.write(...untrack(id));
  }
}
