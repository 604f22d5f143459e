import { generateKeyPairSync, randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Agent, fetch } from "undici";
import { parseAllDocuments, stringify } from "yaml";
import { answersOk, freeAddress, startProgram } from "./program.ts";

export type Cluster = Awaited<ReturnType<typeof startKubernetes>>;

/** etcd, an API server with RBAC, and the controllers behind workloads. kubelet.ts stands in for the rest. */
export async function startKubernetes() {
  const programs: { stop: () => Promise<void> }[] = [];
  const stop = () => Promise.all(programs.map((program) => program.stop()));
  try {
    const etcd = await startEtcd();
    programs.push(etcd);
    const token = randomUUID();
    const server = await startApiServer(etcd.url, token);
    programs.push(server);
    const certificates = join(server.directory, "certs");

    /** Writes a kubeconfig for a token, and returns its path. */
    const kubeconfig = (userToken: string, url = server.url) => {
      const file = join(server.directory, `${randomUUID()}.yml`);
      const config = {
        clusters: [
          {
            name: "test",
            cluster: { server: url, "certificate-authority": join(certificates, "apiserver.crt") },
          },
        ],
        users: [{ name: "test", user: { token: userToken } }],
        contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
        "current-context": "test",
      };
      writeFileSync(file, stringify(config));
      return file;
    };
    programs.push(await startControllers(kubeconfig(token)));

    const tls = {
      cert: readFileSync(join(certificates, "apiserver.crt")),
      key: readFileSync(join(certificates, "apiserver.key")),
    };
    return {
      url: server.url,
      tls,
      admin: adminClient(server.url, token, server.directory),
      kubeconfig,
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Makes the service account of the manual, with the roles that the manual gives it in `shop`, and returns its token. */
export async function manualAccount({ admin }: Cluster): Promise<string> {
  for (const name of ["shop", "countersign"])
    await admin("POST", "/api/v1/namespaces", { metadata: { name } });
  const accounts = "/api/v1/namespaces/countersign/serviceaccounts";
  await admin("POST", accounts, { metadata: { name: "countersign-ops" } });
  for (const [, roles] of readFileSync("docs/ops-kubernetes.md", "utf8").matchAll(
    /```yaml\n(apiVersion[^`]+)```/g,
  )) {
    for (const object of parseAllDocuments(roles).map((document) => document.toJS())) {
      const within = object.metadata.namespace ? "/namespaces/shop" : "";
      await admin(
        "POST",
        `/apis/rbac.authorization.k8s.io/v1${within}/${object.kind.toLowerCase()}s`,
        object,
      );
    }
  }
  return (await admin("POST", `${accounts}/countersign-ops/token`, { spec: {} })).status.token;
}

function adminClient(url: string, token: string, directory: string) {
  const dispatcher = new Agent({ connect: { ca: readFileSync(join(directory, "certs/apiserver.crt")) } });
  return async (method: string, path: string, body?: object): Promise<any> => {
    const type = method === "PATCH" ? "application/strategic-merge-patch+json" : "application/json";
    const headers = { authorization: `Bearer ${token}`, "content-type": type };
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body), dispatcher });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return response.json();
  };
}

async function startEtcd() {
  const [url, peer] = (await Promise.all([freeAddress(), freeAddress()])).map(
    (address) => `http://${address}`,
  );
  const flags = {
    "data-dir": "data",
    "listen-client-urls": url,
    "advertise-client-urls": url,
    "listen-peer-urls": peer,
  };
  return {
    url,
    ...(await startProgram({ path: "kubernetes/bin/etcd", flags, isReady: answersOk(`${url}/health`) })),
  };
}

async function startApiServer(etcd: string, token: string) {
  const url = `https://${await freeAddress()}`;
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const program = await startProgram({
    path: "kubernetes/bin/kube-apiserver",
    flags: {
      "etcd-servers": etcd,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": new URL(url).port,
      "endpoint-reconciler-type": "none",
      "cert-dir": "certs",
      "token-auth-file": "tokens.csv",
      "authorization-mode": "RBAC",
      "service-account-issuer": url,
      "service-account-key-file": "accounts.key",
      "service-account-signing-key-file": "accounts.key",
      "service-cluster-ip-range": "10.0.0.0/24",
    },
    files: {
      "tokens.csv": `${token},admin,1,"system:masters"\n`,
      "accounts.key": privateKey.export({ type: "pkcs1", format: "pem" }).toString(),
    },
    isReady: async (directory) =>
      adminClient(url, token, directory)("GET", "/api/v1/namespaces/default").then(Boolean),
  });
  return { url, ...program };
}

function startControllers(kubeconfig: string) {
  const controllers = "deployment,replicaset,statefulset,daemonset,job,serviceaccount";
  return startProgram({
    path: "kubernetes/bin/kube-controller-manager",
    flags: { kubeconfig, controllers, "secure-port": "0", "leader-elect": "false" },
  });
}
