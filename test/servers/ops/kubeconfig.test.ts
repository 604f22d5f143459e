import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { scratchFolder } from "../../support/scratch.ts";
import { checkout, connectOps, withCheckout } from "./connect-ops.ts";

/** A cluster that refuses every request, and says who it took the caller for. */
async function startCluster() {
  const directory = scratchFolder();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=kube";
  execFileSync("openssl", `${request} -keyout key -out cert`.split(" "), { cwd: directory, stdio: "ignore" });
  const [cert, key] = ["cert", "key"].map((name) => readFileSync(join(directory, name), "utf8"));
  const server = createServer({ cert, key, ca: cert, requestCert: true, rejectUnauthorized: false });
  server.on("request", ({ headers, socket }: any, response) => {
    const seen = [socket.authorized && "certificate", headers.authorization, headers["impersonate-user"]];
    response.writeHead(404).end(JSON.stringify({ message: `saw (${seen.filter(Boolean).join(", ")})` }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  let count = 0;
  async function askWith(text) {
    const kubeconfig = join(directory, `kubeconfig${count++}`);
    writeFileSync(kubeconfig, text);
    const { error } = await connectOps(withCheckout({ kubernetes: { namespace: "shop" } }, { kubeconfig }));
    return error("recent_deploys", checkout);
  }
  const trusted = {
    server: `https://127.0.0.1:${(server.address() as any).port}/`,
    "tls-server-name": "kube",
    "certificate-authority": "cert",
  };
  const ask = (user, cluster = {}) =>
    askWith(
      stringify({
        clusters: [{ name: "c", cluster: { ...trusted, ...cluster } }],
        users: [{ name: "u", user }],
        contexts: [{ name: "x", context: { cluster: "c", user: "u" } }],
        "current-context": "x",
      }),
    );
  return { directory, cert, key, ask, askWith };
}

test("each way to sign in reaches the cluster, with paths relative to the kubeconfig", async () => {
  const { directory, cert, key, ask } = await startCluster();
  writeFileSync(join(directory, "token"), "filed\n");
  const status = { clientCertificateData: cert, clientKeyData: key };
  writeFileSync(join(directory, "credential"), JSON.stringify({ status }));
  for (const [user, seen] of [
    [null, ""],
    [{ token: "abc", as: "dan" }, "Bearer abc, dan"],
    [{ token: "", tokenFile: "token" }, "Bearer filed"],
    [{ "token-file": "token" }, "Bearer filed"],
    [{ "client-certificate": "cert", "client-key": "key" }, "certificate"],
    [{ "client-certificate-data": btoa(cert), "client-key-data": btoa(key) }, "certificate"],
    [{ exec: { command: "cat", args: [join(directory, "credential")], env: null } }, "certificate"],
    [{ "auth-provider": { name: "oidc", config: { "id-token": "id" } } }, "Bearer id"],
    [{ "auth-provider": { name: "azure", config: { "access-token": "access" } } }, "Bearer access"],
  ] as const)
    expect(await ask(user)).toContain(`saw (${seen})`);
  expect(await ask({ "auth-provider": { config: { "id-token": "old" } } })).toMatch(
    /never renewed.*kubelogin/,
  );
  expect(await ask({ token: "abc" })).not.toContain("renewed");
});

test("a cluster is trusted only as the kubeconfig says, and a faulty file is not quoted", async () => {
  const { cert, ask, askWith } = await startCluster();
  const unknown = { "certificate-authority": null };
  expect(await ask({}, { ...unknown, "certificate-authority-data": btoa(cert) })).toContain("saw");
  expect(await ask({}, { ...unknown, "insecure-skip-tls-verify": true })).toContain("saw");
  expect(await ask({}, unknown)).toContain("Cannot reach");
  expect(await ask({}, { "tls-server-name": "other" })).toContain("Cannot reach");
  expect(await ask({}, { server: "http://127.0.0.1:1" })).toContain("needs insecure-skip-tls-verify");
  expect(await ask({}, { server: null })).toContain("clusters.0.cluster.server");
  for (const faulty of [
    "token: secret: x",
    "token: *secret",
    "token: |secret",
    "token: !secret! x",
    "secret",
  ])
    expect(await askWith(faulty)).toMatch(/^Cannot get Kubernetes credentials(?!.*secret)/s);
});
