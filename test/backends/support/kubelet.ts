import { once } from "node:events";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import type { Cluster } from "./kubernetes.ts";

/**
 * Stands in for a node. It marks a namespace's pods as ready, or as crashing if their image is
 * tagged `crash`, and answers the API server's requests for logs by echoing what was asked.
 */
export async function startKubelet({ admin, tls }: Cluster, namespace: string) {
  const server = createServer(tls, (request, response) =>
    response.end(`${new Date().toISOString()} ${request.url}\n`),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const Port = (server.address() as AddressInfo).port;
  await admin("POST", "/api/v1/nodes", {
    metadata: { name: "node" },
    status: {
      addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
      daemonEndpoints: { kubeletEndpoint: { Port } },
    },
  });

  const pods = `/api/v1/namespaces/${namespace}/pods`;
  async function tend({ metadata, spec, status }) {
    const pod = `${pods}/${metadata.name}`;
    if (metadata.deletionTimestamp) return admin("DELETE", `${pod}?gracePeriodSeconds=0`);
    if (!spec.nodeName)
      return admin("POST", `${pod}/binding`, { metadata: { name: metadata.name }, target: { name: "node" } });
    if (status.phase === "Running") return undefined;
    const { name, image } = spec.containers[0];
    const ready = !image.endsWith(":crash");
    const state = ready ? { running: {} } : { waiting: { reason: "CrashLoopBackOff" } };
    return admin("PATCH", `${pod}/status`, {
      status: {
        phase: "Running",
        conditions: [{ type: "Ready", status: ready ? "True" : "False" }],
        containerStatuses: [{ name, image, imageID: "", ready, state, restartCount: ready ? 0 : 4 }],
      },
    });
  }
  // Pods vanish under it all the time; whatever fails is seen to on the next round.
  const round = () =>
    admin("GET", pods)
      .then(({ items }) => Promise.all(items.map(tend)))
      .catch(() => {});
  const timer = setInterval(() => void round(), 150);

  return {
    stop: () => {
      clearInterval(timer);
      server.close().closeAllConnections();
    },
  };
}
