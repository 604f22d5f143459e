import type { ViewResponseAction } from "@slack/bolt";
import type { KnownBlock, ModalView } from "@slack/types";
import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import { whyNotJustified } from "../../core/justification.ts";
import { Delivery, type Attempt } from "../../core/outlet.ts";
import type { Place } from "../../core/request.ts";
import { parametersOf, type Answer } from "../../core/tools.ts";
import { clip, listed } from "../../core/words.ts";
import { notice } from "../../engine/index.ts";
import { defineRecord } from "../../storage/index.ts";
import { actions, button, context, plain, section, simpleMessage, textInput } from "./blocks.ts";
import { quotation, span } from "./rich-blocks.ts";
import type { Door } from "./door.ts";
import { Poster } from "./poster.ts";
import { code, escape, reveal } from "./text/wire.ts";
import { formProblem, readForm } from "./views/form-problems.ts";
import { fieldsOf, inputsFor, type Values } from "./views/schema-form.ts";
import { form, message } from "./views/modal.ts";

type QuestionDelivery = Extract<Delivery, { kind: "question" }>;

const openQuestion = defineRecord({
  key: (id: string) => `slack:question:${id}`,
  schema: Delivery.refine((delivery): delivery is QuestionDelivery => delivery.kind === "question"),
  version: 1,
  ttl: "retention",
});

/** The message that has the question's buttons. */
const questionMessage = defineRecord({
  key: (id: string) => `slack:question:${id}:shown`,
  schema: z.object({ channel: z.string(), ts: z.string() }),
  version: 1,
  ttl: "retention",
});

const titleOf = ({ user, tool, question }: QuestionDelivery): string =>
  `<@${user}>, ${question.justification ? `the rules need a justification for this call of ${code(tool)}` : `${code(tool)} asks you`}:`;

const NOT_YOURS = "This question is for whoever asked, and only while its call waits.";

/** What the tool says, set apart so that it cannot pass for the bot's own words. */
function quoted({ secrets }: Pick<Door, "secrets">, { question }: QuestionDelivery): KnownBlock {
  return quotation(span(clip(reveal(secrets.maskSecretsAndTokens(question.message)), 2000) || " "));
}

/** Puts a tool's question to its requester. A link, or a private question, goes to their direct messages. */
export async function postQuestion(door: Door, asked: QuestionDelivery, attempt: Attempt): Promise<void> {
  const { id, place, user, tool, question } = asked;
  const poster = new Poster(door, attempt);
  const url = question.url && /^https?:\/\/[^\s<>|]+$/.test(question.url) ? question.url : undefined;
  await door.store.write(openQuestion(id).put({ ...asked, question: { ...question, url: undefined } }));

  const title = titleOf(asked);
  const link = url ? [section(`<${escape(url)}|Connect at ${escape(new URL(url).host)}>`)] : [];
  const buttons = actions(
    button("answer", question.schema || question.justification ? "Answer…" : "Continue…", id, "primary"),
    button("decline", "Decline", id),
  );
  const content = {
    text: title,
    blocks: [section(title), quoted(door, asked), ...link, context("Answering approves nothing."), buttons],
  };
  const show = async (where: Place, part: string): Promise<void> => {
    const ts = await poster.post(where, part, content);
    await door.store.write(questionMessage(id).put({ channel: where.channel, ts }));
  };
  if ((url || question.private) && !place.direct) {
    await show({ channel: await door.workspace.directChannel(user) }, "link");
    const pointer = `<@${user}>, ${code(tool)} is waiting for you. I have sent you a private ${url ? "link" : "question"}.`;
    await poster.inOrDirect(place, user, (where) => poster.post(where, "question", simpleMessage(pointer)));
  } else await poster.inOrDirect(place, user, (where) => show(where, "question"));
}

/** Ends a question, and puts a note in place of its buttons and its link. */
export async function closeQuestion(
  door: Pick<Door, "api" | "store" | "secrets" | "logger">,
  id: string,
  note: string,
): Promise<void> {
  const [asked, shown] = await door.store.getMany([openQuestion(id), questionMessage(id)]);
  await door.store.write(openQuestion(id).delete(), questionMessage(id).delete());
  if (!asked || !shown) return;
  const blocks = [section(titleOf(asked)), quoted(door, asked), context(note)];
  // Not awaited, because Slack needs its ack within three seconds. If it fails, the old buttons do nothing.
  door.api
    .call("chat.update", { ...shown, text: titleOf(asked), blocks })
    .catch((error: unknown) => door.logger.warn({ cause: messageOf(error) }, "could not redraw a question"));
}

export function endQuestion(door: Door, id: string): Promise<void> {
  return closeQuestion(door, id, "The call has ended, and needs no answer.");
}

async function questionFor(
  door: Door,
  id: string,
  user: string,
): Promise<(QuestionDelivery & { schema: JsonObject; defaults: JsonObject }) | undefined> {
  const asked = await door.store.get(openQuestion(id));
  if (asked?.user !== user) return undefined;
  if ((await door.engine.thread(asked.thread)).calls.get(asked.call)?.state === "finished") {
    await endQuestion(door, id);
    return undefined;
  }
  const { schema = {} } = asked.question;
  const defaults = parametersOf({ schema }).flatMap(({ name, schema: field }) =>
    field.default === undefined ? [] : [[name, field.default]],
  );
  return { ...asked, schema, defaults: Object.fromEntries(defaults) as JsonObject };
}

async function send(door: Door, { id, thread, call }: QuestionDelivery, answer: Answer): Promise<undefined> {
  await door.engine.answer(`answer:${id}`, thread, { call, question: id, answer });
  await closeQuestion(door, id, answer.action === "accept" ? "Answered." : "Declined.");
}

export async function answerForm(door: Door, id: string, user: string): Promise<ModalView> {
  const asked = await questionFor(door, id, user);
  if (!asked) return message("Not available", NOT_YOURS);
  const state = { id, channel: asked.place.channel };
  if (asked.question.justification) {
    const label = plain(listed(new Set(asked.question.justification.map((each) => each.label))), 2000);
    return form("answer", { title: "Justification", submit: "Send" }, state, [
      quoted(door, asked),
      { ...textInput("justification", label), hint: plain("Approvers see this, and the audit keeps it.") },
    ]);
  }
  const { fields } = fieldsOf(asked.defaults, asked, door.secrets.maskSecretsAndTokens);
  // Only the bot's own questions are private, and their answers go to no server.
  const warning = asked.question.private
    ? []
    : [context(`This goes to the server behind ${code(asked.tool)}. Never type a password or a token here.`)];
  return form("answer", { title: "A tool asks", submit: "Send" }, state, [
    quoted(door, asked),
    ...fields.flatMap(inputsFor),
    ...warning,
  ]);
}

export async function declineQuestion(door: Door, id: string, user: string, place: Place): Promise<void> {
  const asked = await questionFor(door, id, user);
  if (asked) await send(door, asked, { action: "decline" });
  else await door.store.write(notice(user, place, NOT_YOURS));
}

export async function submitAnswer(
  door: Door,
  id: string,
  user: string,
  values: Values,
): Promise<ViewResponseAction | undefined> {
  const asked = await questionFor(door, id, user);
  if (!asked) return { response_action: "update", view: message("Not sent", NOT_YOURS) };
  if (asked.question.justification) {
    const justification = values.justification?.value?.value?.trim();
    const problem = whyNotJustified(asked.question.justification, justification);
    return problem
      ? formProblem(values, problem)
      : send(door, asked, { action: "accept", content: { justification } });
  }
  const read = readForm(asked.defaults, asked, door.secrets.maskSecretsAndTokens, values);
  if ("response_action" in read) return read;
  return send(door, asked, { action: "accept", content: asked.question.schema && read.complete });
}
