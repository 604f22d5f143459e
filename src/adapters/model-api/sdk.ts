import { asText, isObject, type Json } from "../../core/json.ts";
import type { ModelError } from "../../core/model.ts";
import { refused } from "./failures.ts";
import { wellFormed } from "./well-formed.ts";
import type { EndpointSettings } from "./settings.ts";

/** What the SDKs of OpenAI and Anthropic have in common. */

/** The options for either client. `pathOf` turns the path that the config has into the one that the SDK wants. */
export function clientOptions(
  { url, apiKey, headers, timeout }: EndpointSettings,
  pathOf: (path: string) => string,
) {
  const { origin, pathname, searchParams, username, password } = new URL(url);
  const login = username && Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  return {
    baseURL: origin + pathOf(pathname.replace(/\/+$/, "")),
    defaultQuery: Object.fromEntries(searchParams),
    // A local server has no key. Given none, an SDK would search this machine for one, and send it to any server.
    apiKey: apiKey || "none",
    defaultHeaders: { ...(!apiKey && { authorization: login ? `Basic ${login}` : null }), ...headers },
    // The planner retries, and `streamingModel` ends a silent request first.
    maxRetries: 0,
    timeout: timeout + 1000,
    logLevel: "off" as const,
    fetch: modelFetch,
  };
}

/** A redirect that was followed would carry the key and the conversation to wherever it points. */
const modelFetch: typeof fetch = (url, init) =>
  fetch(url, { ...init, body: wellFormed(init?.body as string), redirect: "manual" });

/** `body` is the provider's error, parsed if it is JSON. */
export function refusalOf(
  { name: model, keySetting }: EndpointSettings,
  status: number,
  body: Json,
  headers?: Headers,
): ModelError {
  const seconds = Number(headers?.get("retry-after") ?? Number.NaN);
  return refused({
    provider: model,
    model,
    status,
    message: messageIn(body),
    outOfCredit: status === 402 || /insufficient_quota|credit balance is too low/.test(asText(body)),
    afterMs: seconds >= 0 ? seconds * 1000 : undefined,
    keySetting,
  });
}

/** Servers put the reason in `error.message`, `error`, `message` or `detail`, or send a page of text. */
function messageIn(body: Json): string {
  const said = Array.isArray(body) ? body[0] : body;
  if (!isObject(said)) return asText(said);
  const { error, message, detail } = said;
  return asText((isObject(error) ? error.message : error) ?? message ?? detail ?? said);
}
