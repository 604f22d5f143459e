export type { Controls } from "./controls.ts";
export { Engine } from "./engine.ts";
export { judge } from "./gate/judge.ts";
export type { Flaw } from "./rules/check-arguments.ts";
export { checkPolicy } from "./rules/check-rules.ts";
export type { Rights } from "./approvals/actor.ts";
export { completeArguments } from "./gate/arguments.ts";
export { notice, threadMailbox, toOutbox, type Revision } from "./mailboxes.ts";
export { verified } from "./audit/verify.ts";
