import { z } from "zod";
import { SlackError } from "../slack-error.ts";
import { BOT } from "../workspace/identity.ts";
import { type Limit, type Method, method, TIER_2, TIER_3, writableChannel } from "./method.ts";

const reactionArgs = { channel: z.string(), timestamp: z.string(), name: z.string() };

/** Only the bot reacts in the playground, so a reaction's count is always 1. */
function setReaction(wanted: boolean, limit: Limit): Method {
  return method({ scope: "reactions:write", limit }, reactionArgs, (workspace, args) => {
    const { channel, timestamp, name } = args;
    const message = workspace.timeline.find(writableChannel(workspace, channel).id, timestamp);
    if (!/^[a-z\d_+'-]+(::skin-tone-[2-6])?$/.test(name)) throw new SlackError("invalid_name");
    const before = message.reactions ?? [];
    const reactions = before.filter((reaction) => reaction.name !== name);
    const present = reactions.length < before.length;
    if (present === wanted) throw new SlackError(wanted ? "already_reacted" : "no_reaction");
    if (wanted) reactions.push({ name, users: [BOT.userId], count: 1 });
    workspace.timeline.updateWithoutEvent(message, {
      reactions: reactions.length > 0 ? reactions : undefined,
    });
    return {};
  });
}

export const reactionMethods = {
  "reactions.add": setReaction(true, TIER_3),
  "reactions.remove": setReaction(false, TIER_2),
};
