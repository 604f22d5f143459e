import { EventEmitter } from "node:events";
import { AppConnection, type DeliveryOptions } from "../delivery/app-connection.ts";
import { SlackError } from "../slack-error.ts";
import { Clock } from "./clock.ts";
import { type Additions, Directory } from "./directory.ts";
import { Files } from "./files.ts";
import { type Credentials, DEFAULT_SCOPES } from "./identity.ts";
import type { Message } from "./message.ts";
import { MessageStore } from "./message-store.ts";
import { RESPONSE_URL_LIMITS, ExpiringTokens, TRIGGER_LIMITS } from "./expiring-tokens.ts";
import { Timeline } from "./timeline.ts";
import { Views } from "./views.ts";

export type Change =
  | { kind: "posted" | "updated" | "deleted"; message: Message; user?: undefined }
  | { kind: "view"; user: string; message?: undefined }
  | { kind: "connection" | "directory"; user?: undefined; message?: undefined };

/** Where a `response_url` answers: a command's channel, or the message that was clicked. */
export interface ResponseTarget {
  user: string;
  channel: string;
  source?: Message;
}

/** The state of the simulated Slack. The bot changes it through the Web API, and users through `Slack`. */
export class Workspace {
  readonly changes = new EventEmitter<{ change: [Change] }>().setMaxListeners(0);
  readonly clock = new Clock();
  readonly messages = new MessageStore();
  readonly timeline: Timeline = new Timeline(this);
  readonly views = new Views((user) => this.changed({ kind: "view", user }));
  readonly triggers = new ExpiringTokens<string>(this.clock, TRIGGER_LIMITS);
  readonly responseUrls = new ExpiringTokens<ResponseTarget>(this.clock, RESPONSE_URL_LIMITS);
  readonly url: string;
  readonly credentials: Credentials;
  readonly directory: Directory;
  readonly files: Files;
  readonly app: AppConnection;
  scopes = DEFAULT_SCOPES;
  freePlan = false;

  constructor(url: string, credentials: Credentials, options: DeliveryOptions & { workspace?: Additions }) {
    this.url = url;
    this.credentials = credentials;
    this.directory = new Directory(options.workspace);
    this.files = new Files(url);
    this.app = new AppConnection(credentials.signingSecret, options, () =>
      this.changed({ kind: "connection" }),
    );
  }

  changed(change: Change): void {
    this.changes.emit("change", change);
  }

  requireScope(needed: string): void {
    if (!this.scopes.includes(needed))
      throw new SlackError("missing_scope", [], { needed, provided: this.scopes.join(",") });
  }
}
