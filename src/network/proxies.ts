import { BlockList, isIP } from "node:net";
import { isLoopback } from "../core/addresses.ts";
import type { Environment } from "../core/environment.ts";
import { Problem } from "../core/errors.ts";

/** In NO_PROXY, sends requests for this machine to the proxy too, as it does in Chromium's list. */
const PROXY_LOOPBACK = "<-loopback>";

/** The address of the proxy for a URL, or nothing if it is reached directly. */
export type ProxyChoice = (url: URL) => string | undefined;

export function proxyVariables(env: Environment): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value && /^(?:https?|no)_proxy$/i.test(name) ? [[name, value]] : [],
    ),
  );
}

/** undici's own reader knows no address ranges, which clusters list in NO_PROXY, and would send loopback to the proxy. */
export function readProxies(env: Environment): ProxyChoice {
  const read = (name: string): string | undefined => (env[name.toLowerCase()] ?? env[name])?.trim();
  const [secure, plain] = ["HTTPS_PROXY", "HTTP_PROXY"].map((name) => addressIn(name, read(name)));
  const entries = (read("NO_PROXY") ?? "")
    .toLowerCase()
    .split(/[\s,;]+/)
    .filter(Boolean);
  const exemptions = entries.map(exemptionOf);
  if (!entries.includes(PROXY_LOOPBACK)) exemptions.push(isLoopback);
  return (url) => {
    const proxy = url.protocol === "https:" ? secure : plain;
    return proxy && !exemptions.some((exempts) => exempts(url)) ? proxy : undefined;
  };
}

function addressIn(name: string, value: string | undefined): string | undefined {
  if (!value) return undefined;
  const url = URL.parse(value.includes("://") ? value : `http://${value}`);
  if (url && /^(?:https?|socks5):$/.test(url.protocol)) return url.href;
  // The value may hold a password, so it is not quoted.
  throw new Problem(
    "bad_proxy",
    `${name} is not a proxy's address. Write it as http://HOST:PORT or http://USER:PASSWORD@HOST:PORT, with the password percent-encoded.`,
  );
}

/** An entry is `*`, a domain with its subdomains, an address or a range. A domain or an address may have a port. */
function exemptionOf(entry: string): (url: URL) => boolean {
  if (entry === "*") return () => true;
  const [, start = "", bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (isIP(start) && Number(bits) <= (isIP(start) === 4 ? 32 : 128)) {
    const range = new BlockList();
    range.addSubnet(start, Number(bits), familyOf(start));
    return (url) => range.check(hostOf(url), familyOf(hostOf(url)));
  }
  const [, name = entry, port] = (!isIP(entry) && /^(.+):(\d+)$/.exec(entry)) || [];
  const domain = name.replace(/^\*?\.|[[\]]/g, "");
  return (url) =>
    `.${hostOf(url)}`.endsWith(`.${domain}`) &&
    (!port || port === (url.port || (url.protocol === "https:" ? "443" : "80")));
}

function hostOf({ hostname }: URL): string {
  return hostname.replace(/[[\]]|\.$/g, "");
}

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIP(address) === 6 ? "ipv6" : "ipv4";
}
