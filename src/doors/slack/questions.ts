import type { ViewResponseAction } from "@slack/bolt";
import type { ModalView } from "@slack/types";
import type { JsonObject } from "../../core/json.ts";
import type { Attempt, Delivery } from "../../core/outlet.ts";
import type { Place } from "../../core/request.ts";
import { parametersOf, type Answer } from "../../core/tools.ts";
import { clip } from "../../core/words.ts";
import { completeArguments } from "../../engine/index.ts";
import { actions, button, context, richText, section, words } from "./blocks.ts";
import type { Door } from "./door.ts";
import { Poster } from "./poster.ts";
import { code, escape, reveal } from "./text/wire.ts";
import { filledIn, fieldsOf, inputFor, type Values } from "./views/schema-form.ts";
import { form, formProblem, message } from "./views/modal.ts";

type Asked = Extract<Delivery, { kind: "question" }>;

const keyOf = (id: string): string => `slack:question:${id}`;

const NOT_YOURS = "This question is for whoever asked, or has been answered already.";

/** What the tool says, set apart so that it cannot pass for the bot's own words. */
function quoted({ secrets }: Door, { question }: Asked): ReturnType<typeof richText> {
  return richText({
    type: "rich_text_quote",
    elements: [{ type: "text", text: clip(reveal(secrets.hideAll(question.message)), 2000) || " " }],
  });
}

/** Puts a tool's question to its requester. A link is theirs alone, so it goes to their direct messages. */
export async function postQuestion(door: Door, asked: Asked, attempt: Attempt): Promise<void> {
  const { id, place, user, tool, question } = asked;
  const poster = new Poster(door, attempt);
  const url = question.url && /^https?:\/\/[^\s<>|]+$/.test(question.url) ? question.url : undefined;
  await door.store.commit(
    [],
    [
      {
        do: "put",
        key: keyOf(id),
        value: JSON.stringify({ ...asked, question: { ...question, url: undefined } }),
        ttl: door.retention,
      },
    ],
  );

  const title = `<@${user}>, ${code(tool)} asks you:`;
  const link = url ? [section(`<${escape(url)}|Connect at ${escape(new URL(url).host)}>`)] : [];
  const buttons = actions(
    button("answer", question.schema ? "Answer…" : "Continue…", id, "primary"),
    button("decline", "Decline", id),
  );
  const content = {
    text: title,
    blocks: [section(title), quoted(door, asked), ...link, context("Answering approves nothing."), buttons],
  };
  if (url && !place.direct) {
    await poster.post({ channel: await door.workspace.directChannel(user) }, "link", content);
    await poster.inOrDirect(place, user, (where) =>
      poster.post(
        where,
        "question",
        words(`<@${user}>, ${code(tool)} is waiting for you. I have sent you a private link.`),
      ),
    );
  } else await poster.inOrDirect(place, user, (where) => poster.post(where, "question", content));
}

async function questionFor(
  { store }: Door,
  id: string,
  user: string,
): Promise<(Asked & { schema: JsonObject; defaults: JsonObject }) | undefined> {
  const asked = JSON.parse((await store.get(keyOf(id))) ?? "null") as Asked | null;
  if (asked?.user !== user) return undefined;
  const { schema = {} } = asked.question;
  const defaults = parametersOf({ schema }).flatMap(({ name, schema: field }) =>
    field.default === undefined ? [] : [[name, field.default]],
  );
  return { ...asked, schema, defaults: Object.fromEntries(defaults) as JsonObject };
}

async function send(
  { engine, store }: Door,
  { id, thread, call }: Asked,
  answer: Answer,
): Promise<undefined> {
  await engine.answer(`answer:${id}`, thread, { call, question: id, answer });
  await store.commit([], [{ do: "delete", key: keyOf(id) }]);
}

export async function answerForm(door: Door, id: string, user: string): Promise<ModalView> {
  const asked = await questionFor(door, id, user);
  if (!asked) return message("Not available", NOT_YOURS);
  const { fields } = fieldsOf(asked.defaults, asked, door.secrets.hideAll);
  const warning = context(
    `This goes to the server behind ${code(asked.tool)}. Never type a password or a token here.`,
  );
  return form("answer", { title: "A tool asks", submit: "Send" }, { id, channel: asked.place.channel }, [
    quoted(door, asked),
    ...fields.map(inputFor),
    warning,
  ]);
}

export async function declineQuestion(door: Door, id: string, user: string, place: Place): Promise<void> {
  const asked = await questionFor(door, id, user);
  if (asked) await send(door, asked, { action: "decline" });
  else await door.engine.send(`notice:${user}`, { kind: "notice", user, place, text: NOT_YOURS });
}

export async function submitAnswer(
  door: Door,
  id: string,
  user: string,
  values: Values,
): Promise<ViewResponseAction | undefined> {
  const asked = await questionFor(door, id, user);
  if (!asked) return { response_action: "update", view: message("Not sent", NOT_YOURS) };
  const { args, errors } = filledIn(asked.defaults, asked, door.secrets.hideAll, values);
  if (Object.keys(errors).length > 0) return { response_action: "errors", errors };
  const checked = completeArguments(asked, args);
  if ("problem" in checked) return formProblem(values, checked.problem);
  return send(door, asked, { action: "accept", content: asked.question.schema && checked.args });
}
