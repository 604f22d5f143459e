import { fileURLToPath } from "node:url";

const SUITE = new URL(
  "../../../node_modules/@modelcontextprotocol/conformance/dist/index.js",
  import.meta.url,
);

// The suite imports `fs.globSync`, which Node 20 lacks and the scenarios never call.
const asModule = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
const HOOK = asModule(`export async function load(url, context, next) {
  const loaded = await next(url, context);
  return url.includes("/conformance/dist/") ? { ...loaded, source: String(loaded.source).replace(/globSync as \\w+,/, "") } : loaded;
}`);
const WITHOUT_GLOB = asModule(`import { register } from "node:module"; register(${JSON.stringify(HOOK)});`);

/** The arguments with which Node runs MCP's conformance suite. */
export const CONFORMANCE = ["--import", WITHOUT_GLOB, fileURLToPath(SUITE)];
