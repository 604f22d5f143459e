import type { FilesInfoResponse } from "@slack/web-api";
import type { Attempt, Delivery, Outlet } from "../../core/outlet.ts";
import { messageOf } from "../../core/errors.ts";
import { personBehind } from "../../core/request.ts";
import { refusalOf } from "./api.ts";
import { simpleMessage } from "./blocks.ts";
import { Poster, retract } from "./poster.ts";
import { isPermanent, isUnauthorised } from "./refusals.ts";
import { filesIn } from "./text/read-message.ts";
import { SlackFile } from "./text/slack-message.ts";
import { code } from "./text/wire.ts";
import { Cards } from "./cards/cards.ts";
import type { Door } from "./door.ts";
import { earlierRemarks } from "./history.ts";
import { redrawPanel } from "./panels.ts";
import { endQuestion, postQuestion } from "./questions.ts";
import { erase, eraseOrphans } from "./replies/erase.ts";
import { acknowledge, ProgressMessage, type ProgressHandle } from "./replies/progress-message.ts";
import { notify } from "./replies/notice.ts";
import { isPrivate, Replies } from "./replies/reply.ts";
import { sendPrivately } from "./replies/send-privately.ts";
import { queueRefresh } from "./views/open-views.ts";
import { refreshViews } from "./views/refresh.ts";

const MAX_RETRY_MS = 24 * 3_600_000;

/** An unrecognised refusal is retried only this long, because the thread's later messages wait behind it. */
const UNKNOWN_REFUSAL_MS = 10 * 60_000;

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
        return cards.redraw(delivery, attempt);
      case "reminder":
      case "escalation":
        return cards.remind(delivery.card, delivery.kind, attempt);
      case "question":
        return postQuestion(door, delivery, attempt);
      case "question_ended":
        return endQuestion(door, delivery.id);
      case "views":
        return refreshViews(door, delivery.only, attempt);
      case "panel":
        return redrawPanel(door, delivery.id, attempt);
      case "retract":
        return retract(door, delivery, attempt.signal);
      case "erase":
        return erase(door, delivery.place, delivery.progress as ProgressHandle, attempt.signal);
      case "tidy":
        return eraseOrphans(door, delivery, attempt.signal);
    }
  }

  return {
    async deliver(delivery, attempt) {
      // Views wait for no redraw, which Slack may hold up. They do wait for a new card, to link to it.
      if (delivery.kind === "redraw") await queueRefresh(door);
      await deliver(delivery, attempt).catch(async (error: unknown) => {
        const cause = reasonToGiveUp(error, delivery, attempt);
        if (!cause) throw error;
        door.logger.error({ kind: delivery.kind, cause }, "gave up on a delivery");
        await apologise(door, delivery, cause, attempt).catch((again: unknown) => {
          if (!reasonToGiveUp(again, delivery, attempt)) throw again;
        });
      });
      if (
        ["card", "escalation"].includes(delivery.kind) ||
        (delivery.kind === "reply" && delivery.updatesViews)
      )
        await queueRefresh(door);
    },
    startProgress: (request, owner) => new ProgressMessage(door, request, owner),
    acknowledge: (request) => void acknowledge(door, request),
    download: ({ url, bytes }, signal) => door.api.download(url, bytes, signal),
    async lookUpFile(id, signal) {
      const { file } = await door.api.call<FilesInfoResponse>("files.info", { file: id }, signal);
      return filesIn(SlackFile.parse(file));
    },
    earlier: (request, { own, signal }) => earlierRemarks(door, request, own, signal),
  };
}

/** Returns the cause if a retry cannot succeed. Retrying would then only block the deliveries behind this one. */
function reasonToGiveUp(error: unknown, { kind }: Delivery, { repeat, since }: Attempt): string | undefined {
  const refusal = refusalOf(error);
  if (isPermanent(error)) return refusal;
  if (refusal) {
    // Redraws block no answer, and an admin can fix a token, so these are retried for longer.
    const retryLonger = isUnauthorised(error) || kind === "redraw" || kind === "panel";
    return Date.now() - since < (retryLonger ? MAX_RETRY_MS : UNKNOWN_REFUSAL_MS) ? undefined : refusal;
  }
  const isOurFault = [TypeError, RangeError, SyntaxError].some((type) => error instanceof type);
  return isOurFault && repeat ? messageOf(error) : undefined;
}

async function apologise(door: Door, delivery: Delivery, cause: string, attempt: Attempt): Promise<void> {
  const about = delivery.kind === "card" ? (await door.engine.card(delivery.card))[0] : delivery;
  if (!about || !("requester" in about || "question" in about)) return;
  const user = "requester" in about ? personBehind(about.requester) : about.user;
  const what =
    delivery.kind === "card"
      ? "an approval card, which approvers can still find in App Home"
      : "all of my answer";
  const content = simpleMessage(
    `I could not post ${what}: ${code(door.secrets.maskSecretsAndTokens(cause))}. An admin should run \`countersign doctor\`.`,
  );
  const poster = new Poster(door, attempt);
  if (delivery.kind === "reply" && isPrivate(delivery) && user)
    return sendPrivately(door, attempt, { place: about.place, user }, "apology", content);
  await poster.inOrDirect(about.place, user, (place) => poster.post(place, "apology", content));
}
