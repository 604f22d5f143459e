import type { ActionsBlock, ModalView } from "@slack/types";
import { messageOf } from "../../../core/errors.ts";
import { clip } from "../../../core/words.ts";
import { refusalOf } from "../api.ts";
import { actions, plain, simpleMessage, textInput } from "../blocks.ts";
import type { Door } from "../door.ts";
import { withinAckDeadline } from "../ingress/ack-deadline.ts";
import { respond } from "../replies/send-privately.ts";
import { modal } from "../views/modal.ts";
import { findThread, markedMessage, SELF_TEST, type Receipt, type Step } from "./messages.ts";
import type { Arrival, Payload } from "./recognise.ts";

const NAMES: Record<Step, string> = {
  post: "The test post",
  mention: "The mention",
  click: "The click",
  stream_click: "The click in the stream",
  form: "The form",
  command: "The slash command",
};

/** With the rest of a receipt, this fits a block's id. */
const LONGEST_ERROR = 120;

export interface Received {
  body: Payload;
  ack: () => Promise<void>;
  retryNum?: number;
}

export function testButton(code: string, step: "click" | "stream_click", label: string): ActionsBlock {
  return actions({ type: "button", action_id: `${SELF_TEST}:${step}:${code}`, text: plain(label) });
}

function testForm({ code, channel }: Arrival): ModalView {
  return {
    ...modal("Self-test", [{ ...textInput("word", plain("Any word")), optional: true }]),
    callback_id: `${SELF_TEST}:${code}:${channel}`,
    submit: plain("Send"),
  };
}

/** Acknowledges part of a self-test as a real request is, after a commit to Redis. Then posts a receipt in its thread. */
export async function answerSelfTest(
  door: Door,
  arrival: Arrival,
  { body, ack, retryNum }: Received,
  by: Receipt["by"],
): Promise<void> {
  const { step, code, channel } = arrival;
  const start = performance.now();
  // A mention comes as two events, and Slack may repeat any event.
  const id = [SELF_TEST, code, channel, step, by, body.trigger_id].join(":");
  let isNew = true;
  let error = step === "mention" && retryNum ? "Slack had to send it again" : undefined;
  try {
    isNew = await withinAckDeadline(door.engine.once(id, []));
    if (step === "click")
      await door.api.once("views.open", { trigger_id: body.trigger_id, view: testForm(arrival) });
    await ack();
  } catch (failure) {
    error = refusalOf(failure) ?? door.secrets.maskSecretsAndTokens(messageOf(failure));
  }
  if (!isNew) return;
  const ms = Math.round(performance.now() - start);
  const receipt = { step, by, ms, error: error && clip(error.replace(/["\\\s]+/g, " "), LONGEST_ERROR) };
  await report(door, arrival, receipt, body).catch((failure: unknown) =>
    door.logger.warn({ cause: messageOf(failure) }, "could not answer a self-test"),
  );
}

async function report(
  door: Door,
  { code, channel }: Arrival,
  receipt: Receipt,
  body: Payload,
): Promise<void> {
  // Slack may send an event again after the test has ended, and a reply to a deleted thread would land in the channel.
  const thread_ts = await findThread(door, channel, code);
  const ended = simpleMessage(`No self-test with the number ${Number(code)} is running in this channel.`);
  if (thread_ts) {
    const text = `${NAMES[receipt.step]} arrived${receipt.error ? ", but failed" : ""}.`;
    const content = markedMessage(code, "receipt", text, JSON.stringify(receipt));
    await door.api.call("chat.postMessage", { channel, thread_ts, ...content });
  } else if (body.response_url) await respond(body.response_url, ended);
  else if (receipt.step === "mention")
    await door.api.call("chat.postEphemeral", { channel, user: body.event?.user, ...ended });
}
