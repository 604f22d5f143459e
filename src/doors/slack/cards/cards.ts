import { LRUCache } from "lru-cache";
import { approversOf, isOpen, awaitedNeeds, type Approval } from "../../../core/approval.ts";
import { messageOf } from "../../../core/errors.ts";
import { digest } from "../../../core/ids.ts";
import type { Attempt } from "../../../core/outlet.ts";
import { personBehind, type Place } from "../../../core/request.ts";
import { mayShow } from "../../../core/visibility.ts";
import { listed } from "../../../core/words.ts";
import { simpleMessage } from "../blocks.ts";
import type { Door } from "../door.ts";
import { approverMentions, mentionsOf } from "../mentions.ts";
import { Poster } from "../poster.ts";
import { isPermanent, isUnreachable } from "../refusals.ts";
import type { Content } from "../text/markdown.ts";
import { code } from "../text/wire.ts";
import { adviceIfShort, audienceOf } from "./audience.ts";
import { copiesOf, loadCopies, type Copy } from "./copies.ts";
import { drawRedacted } from "./redacted.ts";
import { drawCard } from "./draw.ts";

/** Posts cards where their approvers will see them, and keeps every copy in step. */
export class Cards {
  readonly #door: Door;
  /** A digest of each copy's last content, to skip needless edits. It includes `reviewedAt`, since a review can restore an earlier state. */
  readonly #drawn = new LRUCache<string, string>({ max: 2000 });

  constructor(door: Door) {
    this.#door = door;
  }

  async post(card: string, attempt: Attempt): Promise<void> {
    const approvals = await this.#door.engine.card(card);
    const [first] = approvals;
    if (!first) return;
    const poster = new Poster(this.#door, attempt);
    const copy = (place: Place): Promise<Copy> => this.#copy(poster, card, place, approvals);

    const copies = [
      await poster.inOrDirect(first.place, personBehind(first.requester), copy).catch(this.#skipUnreachable),
    ];
    const { approvalChannel: channel } = this.#door;
    if (channel && channel !== first.place.channel)
      copies.push(await copy({ channel }).catch(this.#skipUnreachable));
    const posted = copies.filter((each) => each !== undefined);
    const { short } = await this.#reachApprovers(poster, card, approvals, posted);
    if (short && posted[0]) {
      await poster.post(posted[0], "short", simpleMessage(await adviceIfShort(this.#door, approvals)));
    }
    await this.#catchUp(card, approvals, attempt);
  }

  async redraw(
    { card, anew }: { card: string; anew?: boolean },
    { signal, confirm, ifTakenOver }: Attempt,
  ): Promise<void> {
    ifTakenOver?.({ kind: "redraw", card, anew: true });
    const { api, engine, store, logger } = this.#door;
    const failures: unknown[] = [];
    let isSettled = false;
    for (const copy of await loadCopies(this.#door, card)) {
      const { channel, ts } = copy;
      let drawing = "";
      const args = async (): Promise<Record<string, unknown> | undefined> => {
        const approvals = await engine.card(card);
        // A card with no approval that can be read is settled too.
        isSettled = !approvals.some(isOpen);
        const content = await this.#draw(approvals, copy);
        drawing = digest([content, approvals.map(({ reviewedAt }) => reviewedAt)]);
        await confirm?.();
        return !anew && this.#drawn.get(channel + ts) === drawing ? undefined : { channel, ts, ...content };
      };
      try {
        await api.call("chat.update", args, signal);
        this.#drawn.set(channel + ts, drawing);
      } catch (error) {
        // One copy's failure must not keep the others from being updated.
        if (!isUnreachable(error)) failures.push(error);
        else logger.warn({ card, channel, cause: messageOf(error) }, "gave up on redrawing a copy of a card");
      }
    }
    if (failures.length > 0) throw failures.find((error) => !isPermanent(error)) ?? failures[0];
    if (isSettled) await store.write(copiesOf(card).expire());
  }

  /** An edit notifies nobody, so a reminder or an escalation is a message of its own under each copy. */
  async remind(card: string, kind: "reminder" | "escalation", attempt: Attempt): Promise<void> {
    const approvals = await this.#door.engine.card(card);
    const waiting = approvals.filter(({ status }) => status === "pending");
    if (waiting.length === 0) return;
    const poster = new Poster(this.#door, attempt);
    const copies = await loadCopies(this.#door, card);
    const entries = waiting
      .flatMap(awaitedNeeds)
      .flatMap((need) =>
        kind === "escalation" && need.escalated ? (need.escalate?.to ?? []) : approversOf(need),
      );
    const who = listed((await mentionsOf(this.#door, entries)).values());
    const what = listed(new Set(waiting.map(({ tool }) => code(tool))));
    const text =
      kind === "reminder"
        ? `Reminder for ${who}: ${what} still waits for approval.`
        : `Escalated to ${who}: ${what} still waits, and you can now approve it.`;
    for (const { channel, thread, ts } of copies) {
      await poster
        .post({ channel, thread: thread ?? ts }, kind, simpleMessage(text))
        .catch(this.#skipUnreachable);
    }
    await this.#reachApprovers(poster, card, approvals, copies);
    await this.#catchUp(card, approvals, attempt);
  }

  async #reachApprovers(
    poster: Poster,
    card: string,
    approvals: Approval[],
    copies: Copy[],
  ): Promise<{ short: boolean }> {
    const channels = copies
      .filter(({ direct, channel }) => !direct || channel === approvals[0]?.place.channel)
      .map(({ channel }) => channel);
    const { missing, short } = await audienceOf(this.#door, approvals, channels);
    for (const user of missing) {
      const channel = await this.#door.workspace.directChannel(user).catch((error: unknown) => {
        if (!isPermanent(error)) throw error;
        this.#door.logger.warn({ user, cause: messageOf(error) }, "gave up on sending a card to an approver");
      });
      if (!channel || copies.some((copy) => copy.channel === channel)) continue;
      await this.#copy(poster, card, { channel, direct: true }, approvals).catch(this.#skipUnreachable);
    }
    return { short };
  }

  /** A redraw that ran while a copy was being posted did not know of that copy. */
  async #catchUp(card: string, drawn: Approval[], { repeat }: Attempt): Promise<void> {
    const { engine } = this.#door;
    const stale =
      repeat || !drawn.some(isOpen) || JSON.stringify(await engine.card(card)) !== JSON.stringify(drawn);
    if (stale) await engine.send(`card:${card}`, { kind: "redraw", card });
  }

  async #copy(
    poster: Poster,
    card: string,
    { channel, thread, direct }: Place,
    approvals: Approval[],
  ): Promise<Copy> {
    const content = await this.#draw(approvals, { channel, direct });
    const copy = { channel, thread, direct, ts: await poster.post({ channel, thread }, "card", content) };
    await this.#door.store.write(copiesOf(card).append(copy).change);
    return copy;
  }

  /** A copy in a direct message is for the requester or an approver, who may see all of it. */
  async #draw(approvals: Approval[], place: Place): Promise<Content> {
    const mentions = await approverMentions(this.#door, approvals);
    const [first, ...rest] = approvals;
    if (first && !place.direct && !(await mayShow(this.#door.directory, first, { place })))
      return drawRedacted([first, ...rest], mentions);
    return drawCard(approvals, mentions, this.#door.secrets.maskSecretsAndTokens);
  }

  readonly #skipUnreachable = (error: unknown): undefined => {
    if (!isUnreachable(error)) throw error;
    this.#door.logger.warn(
      { cause: messageOf(error) },
      "could not post a copy of a card; invite the bot to the channel",
    );
  };
}
