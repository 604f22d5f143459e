import {
  isInputRequiredResult,
  UrlElicitationRequiredError,
  type CallToolRequestParams,
  type CallToolResult,
  type InputRequiredResult,
  type RequestOptions,
} from "@modelcontextprotocol/client";
import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { JsonObject, type Json } from "../../core/json.ts";
import { Pause, Question, type ToolReply } from "../../core/tools.ts";
import type { ToolCall } from "./call.ts";
import type { Connection } from "./connect.ts";
import type { OpenCall } from "./open-calls.ts";
import { SignInRequired } from "./managed-connection.ts";
import type { Entry } from "./selection.ts";
import { failed, replyOf } from "./result.ts";
import { questionOf, sample } from "./server-requests.ts";
import { markLongIntegers } from "./wire-numbers.ts";

/** Progress extends a call's time-out, but not for ever. */
const LONGEST_CALL_MS = 3_600_000;
const ANSWER_WITHIN_MS = 24 * 3_600_000;
const MOST_ROUNDS = 10;

/** The state of a call whose server has asked for more input. */
const Round = z.object({
  count: z.number(),
  requestState: z.string().optional(),
  answers: JsonObject,
  /** The key of the question that is out now, if the server wants its answer. */
  asked: z.string().optional(),
  left: z.array(z.object({ key: z.string().optional(), question: Question })),
});
type Round = z.infer<typeof Round>;

const OwnPause = Pause.omit({ status: true });

/** Sends a call, and again with each round of input that its server asks for. A question to a person is a pause. */
export async function sendCall(
  call: ToolCall,
  entry: Entry,
  { client, calls }: Connection,
  onSend: () => void,
): Promise<ToolReply> {
  const { toolset, args, context } = call;
  const { source, timeout } = toolset.spec;
  const { definition, run } = entry;
  const bundled = source.kind === "local" && source.bundled;
  let round = bundled ? undefined : resume(call);
  return calls.during(context, timeout, async (open) => {
    const options = optionsOf(open, timeout);
    if (run) return replyOf(definition.name, await run(client, args, options));
    for (;;) {
      if (round && "status" in round) return round;
      if (round?.left[0]) return ask(round, round.left[0]);
      const params = {
        name: definition.name,
        arguments: source.kind === "local" ? args : markLongIntegers(call.tool.schema, args),
        _meta: metaOf(call, bundled),
        ...(round && Object.keys(round.answers).length > 0 && { inputResponses: round.answers }),
        ...(round?.requestState !== undefined && { requestState: round.requestState }),
      } as CallToolRequestParams;
      onSend();
      const result = await client
        .callTool(params, { ...options, toolDefinition: definition, allowInputRequired: true })
        .catch((error: unknown) =>
          error instanceof UrlElicitationRequiredError ? error : Promise.reject(error),
        );
      if (result instanceof Error || isInputRequiredResult(result))
        round = await open.waitFor(nextRound(call, result, round?.count ?? 0).catch(unfinished));
      else if (bundled && toolset.personal && result._meta?.["countersign/challenged"])
        throw new SignInRequired();
      else return (bundled && pauseIn(result)) || replyOf(definition.name, result, bundled);
    }
  });
}

function optionsOf(open: OpenCall, timeout: number): RequestOptions {
  return {
    signal: open.signal,
    timeout: Math.max(timeout * 2, LONGEST_CALL_MS),
    onprogress({ message, progress, total }) {
      open.extend();
      open.context.onProgress?.(message ?? (total ? `${progress} of ${total}` : `${progress}`));
    },
  };
}

function metaOf({ toolset, context }: ToolCall, bundled: boolean): JsonObject {
  const { id, requester, approvers, thread, resumed } = context;
  // Each account gets its own conversation, so that a remote agent cannot show one person's data to another.
  const conversation = toolset.personal ? `${thread} ${requester.id}` : thread;
  return {
    "countersign/call_id": id,
    "countersign/requester": { ...requester },
    "countersign/approvers": approvers,
    ...(bundled && { "countersign/thread": conversation }),
    ...(bundled && resumed && { "countersign/resumed": resumed }),
  };
}

function pauseIn({ _meta }: CallToolResult): Pause | undefined {
  const pause = OwnPause.optional().parse(_meta?.["countersign/pause"]);
  return pause && { ...pause, status: "paused" };
}

function resume({ context: { resumed } }: ToolCall): Round | ToolReply | undefined {
  if (!resumed) return undefined;
  const { answer } = resumed;
  const round = Round.safeParse(resumed.state).data;
  if (!round) return unfinished("What was stored of its question cannot be read.");
  if (!answer) return unfinished("Nobody answered its question in time.");
  // A server may act even on a refusal, so after Stop nothing more is sent to it.
  if (answer.action === "cancel") return unfinished("Its question was cancelled.");
  if (round.asked !== undefined) return { ...round, answers: { ...round.answers, [round.asked]: answer } };
  return answer.action === "accept" ? round : unfinished("It needs a visit to its link, which was declined.");
}

async function nextRound(
  { toolset, context }: ToolCall,
  wanted: InputRequiredResult | UrlElicitationRequiredError,
  before: number,
): Promise<Round> {
  if (before === MOST_ROUNDS) throw new Error(`It asked for more input over ${MOST_ROUNDS} times.`);
  const round: Round = { count: before + 1, answers: {}, left: [] };
  if (wanted instanceof Error)
    round.left = wanted.elicitations.map((each) => ({ question: questionOf(each) }));
  else {
    round.requestState = wanted.requestState;
    for (const [key, { method, params }] of Object.entries(wanted.inputRequests ?? {})) {
      if (method === "elicitation/create") round.left.push({ key, question: questionOf(params) });
      else if (method === "sampling/createMessage")
        round.answers[key] = (await sample(toolset.services, params, context)) as Json;
      else round.answers[key] = { roots: [] };
    }
  }
  const isSameCall =
    round.left.length + Object.keys(round.answers).length === 0 && round.requestState === undefined;
  if (isSameCall) throw new Error("It did not say what it needs.");
  if (round.left.length > 0 && !toolset.spec.elicitation)
    throw new Error("It has a question, but the toolset has `elicitation: false`.");
  // A link goes out first, so that it is not stored in the thread with the questions that are left.
  round.left.sort((a, b) => Number(!a.question.url) - Number(!b.question.url));
  return round;
}

function ask(round: Round, { key, question }: Round["left"][number]): Pause {
  const state: Round = { ...round, asked: key, left: round.left.slice(1) };
  return { status: "paused", state, question, until: Date.now() + ANSWER_WITHIN_MS, next: "continue" };
}

function unfinished(why: unknown): ToolReply {
  return failed(`The tool stopped to ask for something, and did not finish. ${messageOf(why)}`);
}
