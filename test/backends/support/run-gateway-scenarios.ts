// Runs the conformance suite's server scenarios that are named as arguments, and prints what each said.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { AUTHORIZATION, openDoors } from "../../support/doors-stage.ts";
import { CONFORMANCE } from "./conformance.ts";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const doors = await openDoors({ module: here("../../fixtures/conformance-tools.ts") });

// The suite can send no token, and knows its tools without a toolset's name. All else passes as it is.
const proxy = createServer((request, response) => {
  void text(request).then((body) => {
    const { "content-length": _, ...headers } = request.headers;
    forward(
      `${doors.url}/mcp`,
      { method: request.method, headers: { ...headers, authorization: AUTHORIZATION } },
      (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    ).end(body.replace('"name":"test_', '"name":"tools__test_'));
  });
});
await once(proxy.listen(0, "127.0.0.1"), "listening");
const url = `http://127.0.0.1:${(proxy.address() as any).port}/mcp`;

const said = process.argv
  .slice(2)
  .map(
    (scenario) =>
      new Promise((resolve) =>
        execFile(
          process.execPath,
          [...CONFORMANCE, "server", "--url", url, "--scenario", scenario],
          (_error, stdout, stderr) => resolve([scenario, stdout + stderr]),
        ),
      ),
  );
console.log(JSON.stringify(Object.fromEntries((await Promise.all(said)) as any)));
proxy.close().closeAllConnections();
await doors.close();
