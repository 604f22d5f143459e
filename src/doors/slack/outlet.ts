import type { Attempt, Delivery, Outlet } from "../../core/outlet.ts";
import { refusalOf } from "./api.ts";
import { Cards } from "./cards/cards.ts";
import type { Door } from "./door.ts";
import { earlierRemarks } from "./history.ts";
import { redrawPanel } from "./panels.ts";
import { postQuestion } from "./questions.ts";
import { erase, eraseOrphans } from "./replies/erase.ts";
import { acknowledge, LiveMessage, type Showing } from "./replies/live-message.ts";
import { notify } from "./replies/notice.ts";
import { Replies } from "./replies/reply.ts";

/** Refusals that an admin can put right, after which what was owed should still arrive. */
const CURABLE = ["invalid_auth", "token_revoked", "token_expired", "account_inactive", "missing_scope"];
const WORTH_DELIVERING_MS = 24 * 3_600_000;

export function slackOutlet(door: Door): Outlet {
  const replies = new Replies(door);
  const cards = new Cards(door);

  function deliver(delivery: Delivery, attempt: Attempt): Promise<void> {
    switch (delivery.kind) {
      case "reply":
        return replies.deliver(delivery, attempt);
      case "notice":
        return notify(door, delivery, attempt);
      case "card":
        return cards.post(delivery.card, attempt);
      case "redraw":
        return cards.redraw(delivery.card, attempt);
      case "reminder":
      case "escalation":
        return cards.nudge(delivery.card, delivery.kind, attempt);
      case "question":
        return postQuestion(door, delivery, attempt);
      case "panel":
        return redrawPanel(door, delivery.id, attempt);
      case "erase":
        return erase(door, delivery.place, delivery.progress as Showing, attempt.signal);
      case "tidy":
        return eraseOrphans(door, delivery, attempt.signal);
    }
  }

  return {
    deliver: (delivery, attempt) =>
      deliver(delivery, attempt).catch((error: unknown) => {
        const refusal = refusalOf(error);
        if (!refusal || (CURABLE.includes(refusal) && Date.now() - attempt.since < WORTH_DELIVERING_MS))
          throw error;
        // Trying again would change nothing, and would hold up all that is behind it.
        door.logger.error({ kind: delivery.kind, cause: refusal }, "Slack refused a delivery for good");
      }),
    watch: (request, ids) => new LiveMessage(door, request, ids),
    acknowledge: (request) => void acknowledge(door, request),
    download: ({ url, bytes }, signal) => door.api.download(url, bytes, signal),
    earlier: (request, { own, signal }) => earlierRemarks(door, request, own, signal),
  };
}
