import { Api } from "../api.ts";
import type { CallContext } from "../operations.ts";
import { required } from "../required.ts";

export function connectGitHub(context: CallContext): Api {
  const { url, token } = required(context.settings.github, "github");
  const headers = {
    authorization: `Bearer ${token}`,
    accept: "application/vnd.github+json",
    "x-github-api-version": "2022-11-28",
  };
  const credentials = "that github.token has access to the repository";
  return new Api({ name: "GitHub", url, headers, credentials }, context);
}
