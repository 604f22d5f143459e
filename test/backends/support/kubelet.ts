import { once } from "node:events";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import type { Cluster } from "./kubernetes.ts";

const waiting = (reason, message?) => ({ state: { waiting: { reason, message } } });
const crashing = (reason, exitCode) => ({
  ...waiting("CrashLoopBackOff"),
  lastState: { terminated: { reason, exitCode, finishedAt: new Date().toISOString() } },
  restartCount: 4,
});

/** How a container fares, by its image's tag. With any other tag it runs. */
const FATES = {
  crash: () => crashing("Error", 1),
  oom: () => crashing("OOMKilled", 137),
  missing: () => waiting("ImagePullBackOff", "Back-off pulling image"),
  fail: () => ({ state: { terminated: { reason: "Error", exitCode: 2 } } }),
};

/**
 * Stands in for a node, and for the scheduler, which finds no room for an image tagged `huge`. It gives a namespace's
 * pods their fates, and answers the API server's requests for logs with `logOf`, which echoes what was asked.
 */
export async function startKubelet({ admin, tls }: Cluster, namespace: string, logOf = (url: string) => url) {
  const server = createServer(tls, (request, response) =>
    response.end(`${new Date().toISOString()} ${logOf(request.url!)}\n`),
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
    const { name, image } = spec.containers[0];
    const tag = image.split(":")[1];
    if (tag === "huge") {
      const message = "0/1 nodes are available: 1 Insufficient memory.";
      const conditions = [{ type: "PodScheduled", status: "False", reason: "Unschedulable", message }];
      return status.conditions ? undefined : admin("PATCH", `${pod}/status`, { status: { conditions } });
    }
    if (!spec.nodeName)
      return admin("POST", `${pod}/binding`, { metadata: { name: metadata.name }, target: { name: "node" } });
    if (status.containerStatuses) return undefined;
    const fate = FATES[tag]?.();
    const container = {
      name,
      image,
      imageID: "",
      ready: !fate,
      state: { running: {} },
      restartCount: 0,
      ...fate,
    };
    return admin("PATCH", `${pod}/status`, {
      status: {
        phase: tag === "fail" ? "Failed" : "Running",
        conditions: [{ type: "Ready", status: fate ? "False" : "True" }],
        containerStatuses: [container],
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
