import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { asText, Json } from "../../core/json.ts";
import { Answer, type Pause, type Question, type ToolReply } from "../../core/tools.ts";
import { callTool, type ToolCall } from "./call.ts";
import { SignInRequired } from "./managed-connection.ts";
import { failed } from "./result.ts";
import type { Unconfirmed } from "./spec.ts";

const MOST_LINKS = 3;

/** `signIn` counts the links that were sent. `before` is the state of the call, if it was already under way when the account lapsed. */
const SigningIn = z.object({
  signIn: z.number(),
  before: z.object({ state: Json, answer: Answer.optional() }).optional(),
  /** Left out, the call waits for a visit to its link. */
  stage: z.enum(["confirming", "connected"]).optional(),
});
type SigningIn = z.infer<typeof SigningIn>;

export function isSigningIn(state: Json | undefined): state is SigningIn & Json {
  return state !== undefined && SigningIn.safeParse(state).success;
}

/** Calls a tool with its requester's own account. If they have none, the call pauses until they have signed in and confirmed it. */
export async function callAsRequester(call: ToolCall): Promise<ToolReply> {
  const { toolset, tool, context } = call;
  const { personal, spec } = toolset;
  const { requester, resumed } = context;
  const notSent = (why: string): ToolReply => failed(`${why} Nothing was sent.`);
  if (requester.kind !== "person" || !personal)
    return notSent(
      `\`${spec.name}\` runs with each person's own account, so only a person in Slack can use it.`,
    );

  const waited = isSigningIn(resumed?.state) ? resumed.state : undefined;
  const { signIn: links = 0, before, stage } = waited ?? { before: resumed };
  const pause = (state: Omit<SigningIn, "before">, until: number, question?: Question): Pause => ({
    status: "paused",
    state: { ...state, before },
    until,
    question,
    next: before ? "continue" : "unsent",
  });

  try {
    const answer = resumed?.answer;
    if (waited && (answer ? answer.action !== "accept" : stage !== "connected")) {
      if (stage === "confirming") await personal.accounts.discard(requester.id);
      return notSent(`The \`${spec.name}\` account was not connected${answer ? "" : " in time"}.`);
    }
    if (waited && stage !== "connected") {
      const code = asText(answer?.content?.code ?? "");
      const unconfirmed = await personal.accounts.confirm(requester.id, code);
      if (unconfirmed) {
        const question = confirmation(spec.name, unconfirmed, code !== "");
        return pause({ signIn: links, stage: "confirming" }, unconfirmed.until, question);
      }
      // This account may define the tool differently, and the gate must then judge the call by that definition.
      await toolset.selectionFor(requester.id);
      if (!toolset.entryOf(tool)) return pause({ signIn: links, stage: "connected" }, Date.now());
    }

    const managed = await personal.connectionOf(requester.id);
    try {
      if (managed) return await callTool({ ...call, context: { ...context, resumed: before } }, managed);
    } catch (error) {
      if (!(error instanceof SignInRequired)) throw error;
    }
    if (links === MOST_LINKS)
      return notSent(
        `\`${spec.name}\` still does not accept the account, after ${MOST_LINKS} links to sign in.`,
      );

    const challenge = {
      ...toolset.connection.authenticator?.challenge,
      ...managed?.authenticator?.challenge,
    };
    const { url, until } = await personal.accounts.invite(context, challenge);
    const which = managed
      ? `${spec.name} account again, since it needs more access or has lapsed`
      : `own ${spec.name} account`;
    const message = `Connect your ${which}. Sign in, then confirm here, and the call goes on. This link is for you alone.`;
    return pause({ signIn: links + 1 }, until, { message, url });
  } catch (error) {
    return notSent(`Cannot sign in to \`${spec.name}\`: ${messageOf(error).replace(/\.$/, "")}.`);
  }
}

function confirmation(toolset: string, { account }: Unconfirmed, mistyped: boolean): Question {
  const who = account
    ? `Your link was used to sign in to ${toolset} as ${account}.`
    : `Your link was used to sign in to ${toolset}, which did not say to which account.`;
  return {
    message: `${mistyped ? "That was not the code. " : ""}${who} If that was you, answer with the code that your browser shows, and your requests will use that account. If not, decline.`,
    schema: {
      type: "object",
      properties: { code: { type: "string", title: "Code", maxLength: 40 } },
      required: ["code"],
    },
    private: true,
  };
}
