// The server answers requests for `marked.js` with the installed package. See `page/routes.ts`.
export { Lexer } from "marked";
