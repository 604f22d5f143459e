import { BOT, TEAM } from "../workspace/identity.ts";
import { chatMethods } from "./chat.ts";
import { conversationMethods } from "./conversations.ts";
import { historyMethods } from "./history.ts";
import { type Method, method } from "./method.ts";
import { reactionMethods } from "./reactions.ts";
import { streamMethods } from "./streams.ts";
import { uploadMethods } from "./uploads.ts";
import { userMethods } from "./users.ts";
import { viewMethods } from "./views.ts";

export const METHODS = new Map<string, Method>(
  Object.entries({
    "auth.test": method({}, {}, ({ url }) => ({
      url: `${url}/`,
      team: "Playground",
      team_id: TEAM.id,
      user: BOT.name,
      user_id: BOT.userId,
      bot_id: BOT.botId,
      is_enterprise_install: false,
    })),
    "apps.connections.open": method({ token: "appToken" }, {}, ({ url, app }) => ({
      url: `${url.replace("http", "ws")}/link?token=${app.sockets.issueTicket()}`,
    })),
    ...chatMethods,
    ...streamMethods,
    ...historyMethods,
    ...conversationMethods,
    ...userMethods,
    ...reactionMethods,
    ...viewMethods,
    ...uploadMethods,
  }),
);
