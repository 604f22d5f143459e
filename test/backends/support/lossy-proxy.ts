import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

/** Stands before a real server for the current test, and loses the first write or its reply. */
export async function startLossyProxy(
  target: string,
  loses: "request" | "reply",
  tls?: { cert: Buffer; key: Buffer },
) {
  let lost = false;
  const forward: http.RequestListener = (request, response) => {
    const lose = request.method !== "GET" && !lost;
    lost ||= lose;
    if (lose && loses === "request") return void response.destroy();
    const options = { method: request.method, headers: request.headers, ca: tls?.cert };
    request.pipe(
      (tls ? https : http).request(target + request.url, options, (reply) => {
        if (lose) response.destroy();
        else reply.pipe(response.writeHead(reply.statusCode!, reply.headers));
      }),
    );
  };
  const server = tls ? https.createServer(tls, forward) : http.createServer(forward);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return {
    url: `${tls ? "https" : "http"}://127.0.0.1:${(server.address() as AddressInfo).port}`,
    hasLost: () => lost,
  };
}
