import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { onTestFinished } from "vitest";
import { scratchFolder } from "./scratch.ts";

const PROXY_PASSWORD = "proxy-password";

async function listen(server) {
  const sockets = new Set<any>();
  server.on("connection", (socket) => sockets.add(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cut = () => sockets.forEach((socket) => socket.destroy());
  onTestFinished(() => {
    server.close();
    cut();
  });
  return { port: server.address().port, cut };
}

function splice(socket, port, opening = "") {
  const onward = connect(Number(port), "127.0.0.1");
  onward.write(opening);
  for (const [from, to] of [
    [socket, onward],
    [onward, socket],
  ])
    from
      .on("error", () => {})
      .on("close", () => to.destroy())
      .pipe(to);
}

/** A forward proxy that wants a password, and reaches only loopback. `seen` has "CONNECT host:port" or "METHOD url". */
export async function startProxy() {
  const seen: string[] = [];
  const state = { refusing: false };
  const admits = ({ method, url, headers }) =>
    !state.refusing &&
    headers["proxy-authorization"] === `Basic ${btoa(`bot:${PROXY_PASSWORD}`)}` &&
    seen.push(`${method} ${url}`);
  const server = createServer((incoming, response) => {
    if (!admits(incoming as any)) return void response.writeHead(403).end();
    const { port, pathname, search } = new URL(incoming.url);
    const { method, headers } = incoming;
    const onward = request({ host: "127.0.0.1", port, path: pathname + search, method, headers }, (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.pipe(response);
    });
    incoming.pipe(onward.on("error", () => response.destroy()));
    response.on("close", () => onward.destroy());
  });
  server.on("connect", (incoming: any, socket) => {
    if (!admits(incoming)) return void socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    splice(socket, incoming.url.split(":").at(-1));
  });
  server.on("upgrade", (incoming: any, socket) => {
    if (!admits(incoming)) return void socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    const { port, pathname, search } = new URL(incoming.url);
    const headers = Object.entries(incoming.headers).map((header) => `${header.join(": ")}\r\n`);
    splice(socket, port, `GET ${pathname}${search} HTTP/1.1\r\n${headers.join("")}\r\n`);
  });
  const { port, cut } = await listen(server);
  const url = `http://bot:${PROXY_PASSWORD}@127.0.0.1:${port}`;
  return { seen, state, cut, env: { HTTPS_PROXY: url, HTTP_PROXY: url, NO_PROXY: "<-loopback>" } };
}

/** Makes a certificate. `front` then gives a loopback server an https address. */
export function startTls() {
  const [key, certificate] = ["key", "certificate"].map((name) => join(scratchFolder(), name));
  const options = `req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test -addext subjectAltName=IP:127.0.0.1`;
  execFileSync("openssl", [...options.split(" "), "-keyout", key, "-out", certificate], { stdio: "ignore" });
  async function front(address: string) {
    const url = new URL(address);
    const keys = { key: readFileSync(key), cert: readFileSync(certificate) };
    const { port } = await listen(createTlsServer(keys, (socket) => splice(socket, url.port)));
    return `https://127.0.0.1:${port}${url.pathname.replace(/\/$/, "")}`;
  }
  return { certificate, front };
}
