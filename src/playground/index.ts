export { buttonsOf, textOf } from "./block-kit/text-of.ts";
export type { Slack } from "./slack.ts";
export { type Playground, type PlaygroundOptions, startPlayground } from "./start-playground.ts";
export { chatInTerminal } from "./terminal/chat-in-terminal.ts";
export type { Message } from "./workspace/message.ts";
