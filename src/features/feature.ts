import type { IncomingMessage, ServerResponse } from "node:http";
import type { Services } from "../adapters/mcp/spec.ts";
import type { AppPost, HomeSection } from "../core/outlet.ts";
import type { AnswerProcessor, Command, Planner } from "../core/planner.ts";
import type { ContextProvider } from "../engine/index.ts";
import type { Consumer } from "../storage/index.ts";

export type Route = (request: IncomingMessage, response: ServerResponse) => unknown;

/** By method and path, such as `GET /healthz`. Every route but health checks a signature or a token itself. */
export type Routes = Readonly<Record<string, Route | undefined>>;

/** Lists the user ids in a group. With `fresh`, it uses no cache. */
export type Group = (options: { fresh: boolean }, name: string) => Promise<string[]>;

/** Turns a channel's `#name` into its id. */
export type ChannelIds = (entry: string) => string;

export type Cleanup = () => Promise<void>;

/** What a feature adds to the bot. Each folder's `feature.ts` has a function that returns one. */
export interface Feature {
  readonly commands?: Command[];
  /** A request goes to the first planner that accepts it. */
  readonly planners?: Planner[];
  readonly contextProviders?: ContextProvider[];
  readonly answerProcessors?: AnswerProcessor[];
  /** Handle the feature's own mailboxes. */
  readonly consumers?: Consumer[];
  /** Each stores what it wants of another app's post. Slack gets its ack once all have. */
  readonly appPostListeners?: ((post: AppPost) => Promise<void>)[];
  readonly homeSections?: ((user: string) => Promise<HomeSection>)[];
  readonly routes?: Routes;
  /** Groups of people that are not Slack's own, by name. `owner` also serves names such as `owner:cart`. */
  readonly groups?: ReadonlyMap<string, Group>;
  /** By toolset: what its connection needs from the bot, such as people's tokens. */
  readonly toolsetServices?: ReadonlyMap<string, Services>;
  /** Starts background work, and returns what stops it. It is called only in a process that does work, after the engine has started. */
  readonly start?: () => Promise<Cleanup | void>;
  /** Called at shutdown in every process, after the work has been handed over. */
  readonly close?: Cleanup;
}
