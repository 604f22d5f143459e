import { readAtMost } from "../../core/read-at-most.ts";

const MOST_REDIRECTS = 3;

/** Where Slack sends a download on to, by a signed address that needs no token. */
const SIGNED_HOSTS = /^https:\/\/(?:[\w-]+\.)*slack(?:-files|-edge)?\.com$/;

/** Fetches a file of `bytes`. The token goes to Slack's own file addresses, and nowhere else. */
export async function download(
  { apiUrl, token }: { apiUrl: string; token: string },
  { url, bytes }: { url: string; bytes: number },
  signal: AbortSignal,
): Promise<Buffer> {
  const api = new URL(apiUrl);
  const isFile = ({ origin, pathname }: URL): boolean =>
    [api.origin, `https://files.${api.hostname}`].includes(origin) && pathname.startsWith("/files-");
  if (!URL.canParse(url) || !isFile(new URL(url))) throw new Error("it is not kept in Slack");

  let address = new URL(url);
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const headers = isFile(address) ? { authorization: `Bearer ${token}` } : undefined;
    const response = await fetch(address, { headers, redirect: "manual", signal });
    if (response.status === 200) {
      const data = await readAtMost(response.body ?? [], bytes);
      // Without the scope, Slack sends its sign-in page in place of the file, and only the size tells them apart.
      if (data?.length === bytes) return data;
      break;
    }
    await response.body?.cancel();
    const location = response.headers.get("location");
    if (!location) throw new Error(`Slack answered ${response.status} when asked for it`);
    address = new URL(location, address);
    if (address.origin !== api.origin && !SIGNED_HOSTS.test(address.origin))
      throw new Error("it is not kept in Slack");
  }
  throw new Error("Slack did not hand it over; the app needs the files:read scope");
}
