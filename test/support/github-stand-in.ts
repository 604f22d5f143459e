import { z } from "zod";
import { type Answer, type Received, startStandIn, unknownParameter } from "./stand-in.ts";

const newIssue = z.strictObject({
  title: z.string().min(1).max(256),
  body: z.string().max(65_536).optional(),
  labels: z.array(z.string()).optional(),
});

/** The repository acme/shop. Made up from GitHub's REST reference, not recorded. */
export async function startGitHub() {
  const token = "github-test-token";
  const repo = { issues: [] as any[], deployments: [] as any[], canPush: true, hasIssues: true };

  function list({ query }: Received, known: string[], items: unknown[]): Answer {
    const unknown = unknownParameter(query, [...known, "per_page", "page"]);
    const size = Number(query.get("per_page") ?? 30);
    if (unknown || size > 100) return [422, { message: `Invalid parameter ${unknown ?? "per_page"}` }];
    return [200, items.slice(0, size)];
  }

  function createIssue({ body }: Received): Answer {
    if (!repo.hasIssues) return [410, { message: "Issues are disabled for this repo" }];
    if (!newIssue.safeParse(body).success) return [422, { message: "Validation Failed" }];
    const number = repo.issues.length + 1;
    const labels = repo.canPush ? (body.labels ?? []).map((name) => ({ name })) : [];
    repo.issues.unshift({
      ...body,
      number,
      labels,
      html_url: `https://github.example/acme/shop/issues/${number}`,
    });
    return [201, repo.issues[0]];
  }

  const standIn = await startStandIn((request) => {
    const { method, path, query, headers } = request;
    if (!headers["user-agent"]) return [403, { message: "A User-Agent header is required" }];
    if (headers.authorization !== `Bearer ${token}`) return [401, { message: "Bad credentials" }];
    if (headers["x-github-api-version"] !== "2022-11-28")
      return [400, { message: "Unsupported API version" }];
    const route = `${method} ${path}`;
    if (route === "POST /repos/acme/shop/issues") return createIssue(request);
    if (route === "GET /repos/acme/shop/issues")
      return list(request, ["state", "sort", "direction", "since"], repo.issues);
    if (route === "GET /repos/acme/shop/deployments") {
      const found = repo.deployments.filter(({ environment }) => environment === query.get("environment"));
      return list(
        request,
        ["environment"],
        found.map((deployment) => ({ ...deployment, statuses: undefined })),
      );
    }
    const deployment = repo.deployments.find(
      ({ id }) => route === `GET /repos/acme/shop/deployments/${id}/statuses`,
    );
    return deployment ? list(request, [], deployment.statuses) : [404, { message: "Not Found" }];
  });

  /** Adds the newest deployment, which went through `states` in order. */
  function deploy(sha: string, minutesAgo: number, states: string[], environment = "production") {
    const id = repo.deployments.length + 1;
    const created_at = new Date(Date.now() - minutesAgo * 60_000).toISOString();
    const statuses = states.map((state, n) => ({
      id: id * 100 + n,
      state,
      description: "",
      log_url: "",
      created_at,
    }));
    const creator = { login: "dave" };
    repo.deployments.unshift({
      id,
      sha,
      ref: "main",
      environment,
      description: null,
      creator,
      created_at,
      statuses: statuses.reverse(),
    });
  }

  return { ...standIn, repo, deploy, settings: { token, url: standIn.url } };
}
