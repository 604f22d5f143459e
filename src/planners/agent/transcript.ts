import type { StoredFile } from "../../core/files.ts";
import { nameOf, type Request } from "../../core/request.ts";
import {
  allCalls,
  callId,
  isAnswer,
  isReset,
  type Step,
  type Thread,
  type ThreadEvent,
} from "../../core/thread.ts";
import type { Outcome } from "../../core/tools.ts";
import { clip } from "../../core/words.ts";
import type { Deletions } from "./deletions.ts";
import { DirectThreads } from "./direct-threads.ts";
import type { Entry } from "./entries.ts";
import { escapeTags, dataTag, requestTag } from "./prompt-tags.ts";
import { AGENT, memoOf, type Memo } from "./memo.ts";
import { cutResult, type ThreadFile } from "./thread-files.ts";
import { TurnBuilder, type Message, type Pending } from "./turn-builder.ts";
import {
  othersRequest,
  callLine,
  describe,
  EVIDENCE,
  fileLine,
  NO_WORDS,
  quote,
  WAITING,
  WITHHELD,
} from "./wording.ts";
import { redacted } from "./withheld.ts";

/** The results of one step share this many characters. What does not fit can be paged. */
const STEP_CHARACTERS = 120_000;

/** A run that has not ended. `room` is for each result of its latest step. */
type OpenRun = { request: Request; asked: string; files?: StoredFile[]; steps: number; room: number };

/** Whom a transcript is for. */
interface Audience {
  /** A requester's name, unless it is for everyone. */
  reader?: string;
  /** Only the reader's runs are the model's own. Other people's requests and answers go in data tags. */
  isPersonal: boolean;
  /** The ids of the calls to leave out. Their turns stay, so that a summary replaces the same ones for every reader. */
  withheld: ReadonlySet<string>;
}

/**
 * A thread's log as a model's conversation. It grows only at its end, so that the provider's cache keeps hitting,
 * until a summary or `new` replaces its start, or a message is deleted.
 */
export class Transcript {
  readonly threadFiles = new Map<string, ThreadFile>();
  /** The tools that searches have found, oldest first. */
  found: string[] = [];
  /** The keys of the files that a provider has refused. */
  readonly refused = new Set<string>();

  readonly #thread: Thread;
  readonly #mask: (text: string) => string;
  readonly #audience: Audience;
  readonly #deletions: Deletions;
  readonly #owner: string | undefined;
  readonly #open = new Map<string, OpenRun>();
  readonly #edits = new Map<string, string>();
  readonly #directThreads: DirectThreads;
  readonly #turns: TurnBuilder;
  #position = 0;
  /** The run that the conversation was last about. */
  #topic: string | undefined;
  /** Whether a result has been left out, which what the model wrote for others since may repeat. */
  #hasWithheld = false;

  constructor(thread: Thread, mask: (text: string) => string, audience: Audience, deletions: Deletions) {
    this.#deletions = deletions;
    this.#audience = audience;
    this.#owner = audience.isPersonal ? audience.reader : undefined;
    this.#thread = thread;
    this.#mask = mask;
    this.#directThreads = new DirectThreads(mask);
    this.#turns = new TurnBuilder(mask, (pending) => this.#withItsCall(pending));
  }

  /** The conversation from which the model takes a run's next step. */
  entriesFor(run: string, aside?: string): Entry[] {
    for (const event of this.#thread.events.slice(this.#position)) {
      this.#read(this.#deletions.strip(event));
      this.#position++;
    }
    return this.#turns.preview(this.#position, [{ text: this.#returnTo(run) }, { text: aside }]);
  }

  /** What a summary must not lose: the requests that are still open, and their calls that have not ended. */
  unfinished(): string[] {
    return [...this.#open].flatMap(([id, { asked }]) => {
      const run = this.#thread.runs.get(id);
      if (run?.planner !== AGENT || this.#isOthers(id)) return [];
      const waiting = allCalls(run).filter(({ state }) => state !== "finished");
      const lines = waiting
        .filter((call) => !this.#audience.withheld.has(call.id))
        .map((call) => `Your call of ${callLine(call)}: ${WAITING}`);
      return this.#mask([`This request is still open:\n${clip(asked, 8000)}`, ...lines].join("\n"));
    });
  }

  #isOthers(run: string): boolean {
    const request = this.#owner && this.#thread.runs.get(run)?.request;
    return request ? nameOf(request.requester) !== this.#owner : false;
  }

  /** Whether what was written for a run may hold something that the reader must not see. */
  #mayRepeatWithheld(run: string): boolean {
    const request = this.#hasWithheld && this.#thread.runs.get(run)?.request;
    return request ? nameOf(request.requester) !== this.#audience.reader : false;
  }

  #read(event: ThreadEvent): void {
    const { run } = event;
    const byAgent = this.#thread.runs.get(run)?.planner === AGENT && !this.#isOthers(run);
    if (event.type === "request") this.#readRequest(event, byAgent);
    else if (event.type === "step") this.#readStep(event, byAgent);
    else if (event.type === "note") this.#readNote(event);
    else if (event.type === "edited") {
      const text = `${event.by} edited this call before it was decided. Its arguments became: ${JSON.stringify(event.args)}\n`;
      this.#edits.set(event.call, escapeTags(text));
    } else if (event.type === "result") {
      this.#hasWithheld ||= this.#audience.withheld.has(event.call);
      if (byAgent) this.#noteOutcome(run, event.call, event.outcome);
    }
  }

  #readRequest(
    { run, request, author, timeZone, earlier, files }: ThreadEvent & { type: "request" },
    byAgent: boolean,
  ): void {
    const header = this.#isOthers(run)
      ? othersRequest(author, request.text)
      : requestTag(author, nameOf(request.requester), request.at, request.text || NO_WORDS, timeZone);
    const asked = [
      header,
      ...this.#directThreads.noteFor(request.place),
      ...(files ?? []).map(fileLine),
    ].join("\n");
    if (byAgent) this.#directThreads.record(request);
    this.#open.set(run, { request, asked, files, steps: 0, room: STEP_CHARACTERS });
    for (const file of files ?? []) this.threadFiles.set(file.key, file);
    const quoted = earlier.filter(({ recall }) => !recall).map((remark) => ({ text: quote(remark) }));
    const recalls = earlier
      .filter(({ recall }) => recall)
      // Anyone can write a channel's memories, so they are untrusted when the agent can use a personal account.
      .map((remark) => (this.#owner ? remark : { ...remark, trusted: true }));
    if (byAgent) this.#tell(run, this.#position, [...quoted, { text: asked, files, recalls }]);
    else for (const each of quoted) this.#note(run, each);
  }

  #readNote({ run, text, earlier = [], files }: ThreadEvent & { type: "note" }): void {
    for (const file of files ?? []) this.threadFiles.set(file.key, file);
    const remarks = earlier.map((remark) =>
      quote({ ...remark, trusted: remark.trusted && !this.#isOthers(run) }),
    );
    this.#note(run, {
      text: [escapeTags(text), ...remarks, ...(files ?? []).map(fileLine)].join("\n"),
      files,
    });
  }

  #readStep({ run, step, seen }: ThreadEvent & { type: "step" }, byAgent: boolean): void {
    const open = this.#open.get(run);
    if (!open) return;
    const number = open.steps++;
    open.room = Math.floor(STEP_CHARACTERS / (step.calls?.length || 1));
    if (isAnswer(step)) this.#open.delete(run);
    if (!step.unheard) this.#directThreads.record(open.request, step.text);

    const memo = byAgent && memoOf(step);
    if (memo) this.#readModelStep(run, number, step, memo, seen);
    else if (isReset(step)) this.#reset();
    else if (byAgent && !isAnswer(step)) this.#note(run, { text: EVIDENCE });
    else if (!step.unheard) {
      if (!byAgent && number === 0)
        this.#note(run, { text: `${open.asked}\n(That was handled without you.)`, files: open.files });
      // Where a table is drawn in its place, the text may hold rows that nobody was shown.
      if (step.exhibits?.length && this.#mayRepeatWithheld(run)) this.#note(run, { text: WITHHELD });
      else if (step.text)
        this.#note(run, { text: `The thread was told:\n${dataTag("reply", clip(step.text, 8000))}` });
    }
  }

  #readModelStep(run: string, number: number, step: Step, memo: Memo, seen: number): void {
    const { aside, found = [], refused = [] } = memo;
    const idOf = (index: number): string => callId(run, number, index);
    const isWithheld = (index: number): boolean => this.#audience.withheld.has(idOf(index));
    const shown =
      this.#mayRepeatWithheld(run) || memo.turn.calls.some((_, index) => isWithheld(index))
        ? redacted(memo, isWithheld, this.#hasWithheld)
        : memo;
    this.#tell(run, seen, [{ text: this.#returnTo(run) }, { text: aside }]);
    this.#turns.addModelTurn(shown, idOf);
    if (found.length > 0) this.found = [...this.found.filter((name) => !found.includes(name)), ...found];
    for (const key of refused) this.refused.add(key);
    for (const [index, { outcome }] of (step.calls ?? []).entries()) {
      if (outcome) this.#noteOutcome(run, idOf(index), outcome);
    }
  }

  #reset(): void {
    this.#turns.reset((run) => this.#open.has(run));
    this.#topic = undefined;
    this.found = [];
    this.#directThreads.clear();
    if (this.#open.size === 0) this.threadFiles.clear();
  }

  #note(run: string, told: Message, answers?: Pending["answers"]): void {
    this.#turns.queue({ ...told, position: this.#position, run, answers });
  }

  #noteOutcome(run: string, id: string, outcome: Outcome): void {
    const { files, status } = outcome;
    if (this.#audience.withheld.has(id))
      return this.#note(run, { text: `Its status: ${status}. ${WITHHELD}` }, { id, ok: status === "done" });
    const text = clip(outcome.text, this.#open.get(run)?.room ?? STEP_CHARACTERS);
    const cut = cutResult(id, this.#thread.calls.get(id)?.tool, outcome, text);
    for (const item of [cut ?? [], files ?? []].flat()) this.threadFiles.set(item.key, item);
    // An approver wrote the reason for a denial, so it is marked as another person's text.
    const isDenial = this.#owner && status === "refused" && this.#thread.calls.get(id)?.approval;
    const words = isDenial ? `Not run.\n${dataTag("its card", text)}` : describe(outcome, text, cut);
    const said = (this.#edits.get(id) ?? "") + words;
    this.#note(run, { text: said, files }, { id, ok: status === "done" });
  }

  #returnTo(run: string): string | undefined {
    if (run === this.#topic) return undefined;
    const request = this.#thread.runs.get(run)?.request;
    const text = request ? this.#deletions.textOf(request) : "";
    return `Now finish the earlier request that these calls were for, which began: ${JSON.stringify(escapeTags(clip(text, 200)))}`;
  }

  #tell(run: string, seen: number, words: Message[]): void {
    this.#turns.tell(seen, words);
    this.#topic = run;
  }

  /** An outcome that does not come in a turn of results must say what it is the outcome of. */
  #withItsCall(pending: Pending): Message {
    const call = pending.answers && this.#thread.calls.get(pending.answers.id);
    if (!call) return pending;
    const [first] = this.#thread.runs.get(pending.run)?.steps ?? [];
    const line = callLine(this.#audience.withheld.has(call.id) ? { ...call, args: {} } : call);
    const lead =
      !memoOf(first) && first?.calls.includes(call) ? line : `Your earlier call of ${line} has ended`;
    return { ...pending, text: `${lead}:\n${pending.text}` };
  }
}
