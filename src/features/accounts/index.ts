export { forgetTokens } from "./vault.ts";
