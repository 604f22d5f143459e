import type { Button, ModalView } from "@slack/types";
import { digest } from "../../core/ids.ts";
import type { Place } from "../../core/request.ts";
import type { Offer } from "../../core/thread.ts";
import { notice } from "../../engine/index.ts";
import { defineText, type Change } from "../../storage/index.ts";
import { button, plain, textInput } from "./blocks.ts";
import { threadOf, type Door } from "./door.ts";
import { form, type FormState } from "./views/modal.ts";

const MOST_BUTTONS = 25;

const offeredCommand = defineText({ key: (id: string) => `slack:offer:${id}`, ttl: "retention" });
const offeredQuestion = defineText({ key: (id: string) => `slack:offer-question:${id}`, ttl: "retention" });
const offeredAgent = defineText({ key: (id: string) => `slack:offer-agent:${id}`, ttl: "retention" });

/** Buttons that each stand for a typed command. The command is stored, so that the button carries only an id. */
export async function offerButtons(
  { store }: Door,
  offers: (Offer & { agent?: string })[],
): Promise<Button[]> {
  const named = offers.slice(0, MOST_BUTTONS).map((offer) => ({
    ...offer,
    id: digest(offer.agent ? [offer.command, offer.agent] : offer.command).slice(0, 24),
  }));
  await store.write(
    ...named.flatMap(({ id, command, ask, agent }) => [
      ...(agent ? [offeredAgent(id).put(agent)] : []),
      offeredCommand(id).put(command),
      ...(ask ? [offeredQuestion(id).put(ask)] : []),
    ]),
  );
  return named.map(({ id, label, ask }, index) => ({
    ...button("offer", label, ask ? `${id} ask` : id),
    action_id: `offer:${index}`,
  }));
}

/** The form for a button that asks something first. */
export async function offerForm({ store }: Door, state: FormState): Promise<ModalView> {
  const question = await store.get(offeredQuestion(state.id));
  const note = { ...textInput("note", plain(question ?? "Note"), true), optional: true };
  return form("offer", { title: "Add a note", submit: "Send" }, state, [note]);
}

/** Submits a button's command as if the person had typed it: under `message` if there is one, or else in a direct message. */
export async function submitOffer(
  door: Door,
  id: string,
  user: string,
  { answer, ...click }: { id: string; at: number; place: Place; answer?: string },
  message?: string,
  also: Change[] = [],
): Promise<void> {
  const place = message
    ? { ...click.place, thread: click.place.thread ?? message }
    : { channel: await door.workspace.directChannel(user), direct: true };
  const [text, agent] = await door.store.getMany([offeredCommand(id), offeredAgent(id)]);
  if (!text) return door.store.write(notice(user, place, "This button is so old that it no longer works."));
  const request = { ...click, place, thread: threadOf(place, user), planner: "command", agent };
  const requester = { kind: "person", id: user } as const;
  await door.engine.submit({ ...request, requester, text: answer ? `${text} ${answer}` : text }, also);
}
