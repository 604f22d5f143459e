import { messageOf } from "../../core/errors.ts";
import { isObject, type Json } from "../../core/json.ts";
import type { CallContext, ToolReply } from "../../core/tools.ts";
import { callTool, type ToolCall } from "./call.ts";
import { Challenged } from "./link.ts";

const MOST_LINKS = 3;

/** `before` is where the call stood, if it was already under way when the account lapsed. */
type SigningIn = { signIn: number; before?: CallContext["resumed"] };

export function isSigningIn(state: Json | undefined): state is SigningIn & Json {
  return isObject(state) && "signIn" in state;
}

/** Calls a tool with its requester's own account. If they have none, the call pauses until they have signed in. */
export async function callAsRequester(call: ToolCall): Promise<ToolReply> {
  const { toolset, context } = call;
  const { personal, spec } = toolset;
  const { requester, resumed } = context;
  const notSent = (why: string): ToolReply => ({ status: "failed", text: `${why} Nothing was sent.` });
  if (requester.kind !== "person" || !personal)
    return notSent(
      `\`${spec.name}\` runs with each person's own account, so only a person in Slack can use it.`,
    );

  const waited = isSigningIn(resumed?.state) ? resumed.state : undefined;
  const { signIn: links = 0, before } = waited ?? { before: resumed };
  if (waited && resumed?.answer?.action !== "accept")
    return notSent(`The \`${spec.name}\` account was not connected${resumed?.answer ? "" : " in time"}.`);

  try {
    const link = await personal.linkOf(requester.id);
    try {
      if (link) return await callTool({ ...call, context: { ...context, resumed: before } }, link);
    } catch (error) {
      if (!(error instanceof Challenged)) throw error;
    }
    if (links === MOST_LINKS)
      return notSent(
        `\`${spec.name}\` still does not accept the account, after ${MOST_LINKS} links to sign in.`,
      );

    const challenge = { ...toolset.link.access?.challenge, ...link?.access?.challenge };
    const { url, until } = await personal.accounts.invite(context, challenge);
    const message = `${link ? "Connect your" : "Connect your own"} ${spec.name} account${link ? " again, since it needs more access or has lapsed" : ""}. The call then goes on by itself. This link is for you alone.`;
    const state: SigningIn = { signIn: links + 1, before };
    return {
      status: "paused",
      state,
      until,
      question: { message, url },
      next: before ? "continue" : "unsent",
    };
  } catch (error) {
    return notSent(`Cannot sign in to \`${spec.name}\`: ${messageOf(error).replace(/\.$/, "")}.`);
  }
}
