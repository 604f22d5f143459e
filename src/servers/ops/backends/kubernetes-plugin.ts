import { resolve } from "node:path";
import { z } from "zod";
import type { CallContext } from "../operations.ts";
import { firstProblem, parseJson } from "../parse-json.ts";
import { authorityOf, type KubeContext } from "./kubeconfig.ts";
import { runCommand } from "./run-command.ts";

/** What the plugins of AWS, Google Cloud and Azure read, and what any needs to reach the network. */
const CLOUD =
  /^(?:(?:AWS|AZURE|AAD|CLOUDSDK|XDG|SSL_CERT)_\w+|GOOGLE_APPLICATION_CREDENTIALS|KUBECONFIG|KUBECACHEDIR|REQUESTS_CA_BUNDLE|(?:HTTPS?|NO)_PROXY)$/i;
/** The same clouds sell models, whose keys are not for a plugin. */
const MODEL_KEY = /API_KEY|OPENAI|BEDROCK/i;

const pluginSchema = z.object({
  apiVersion: z.string().default("client.authentication.k8s.io/v1"),
  command: z.string(),
  args: z.array(z.coerce.string()).nullish(),
  env: z.array(z.object({ name: z.string(), value: z.coerce.string() })).nullish(),
  provideClusterInfo: z.boolean().nullish(),
});

const credentialSchema = z.object({
  status: z
    .object({
      token: z.string().optional(),
      clientCertificateData: z.string().optional(),
      clientKeyData: z.string().optional(),
      expirationTimestamp: z.string().nullish(),
    })
    .refine((status) => status.token ?? status.clientKeyData, "it has no token or key"),
});

type Credential = z.output<typeof credentialSchema>["status"];

const signedIn = new WeakMap<KubeContext, { config: KubeContext; until: number }>();

/** The context with what the user's credential plugin prints, if there is a plugin. */
export async function withPluginCredential(context: CallContext, config: KubeContext): Promise<KubeContext> {
  const { user } = config;
  const provider = user["auth-provider"]?.config;
  if (provider?.["cmd-path"])
    throw new Error("kubectl dropped this auth-provider in 1.26; use gke-gcloud-auth-plugin or kubelogin");
  const exec: unknown = user.exec ?? provider?.exec;
  if (!exec) return config;
  const known = signedIn.get(config);
  if (known && known.until > Date.now()) return known.config;

  const credential = await runPlugin(context, exec, config);
  const { token, clientCertificateData, clientKeyData, expirationTimestamp } = credential;
  const certificate = clientCertificateData &&
    clientKeyData && {
      "client-certificate": undefined,
      "client-key": undefined,
      "client-certificate-data": btoa(clientCertificateData),
      "client-key-data": btoa(clientKeyData),
    };
  const resolved = { ...config, user: { ...user, ...certificate, token: user.token ?? token } };
  const until = expirationTimestamp ? Date.parse(expirationTimestamp) : Infinity;
  signedIn.set(config, { config: resolved, until });
  return resolved;
}

async function runPlugin(context: CallContext, exec: unknown, config: KubeContext): Promise<Credential> {
  const plugin = pluginSchema.safeParse(exec);
  if (!plugin.success) throw new Error(`the user's exec is faulty: ${firstProblem(plugin.error)}`);
  const { apiVersion, command, args, env, provideClusterInfo } = plugin.data;
  const spec = { interactive: false, cluster: provideClusterInfo ? describe(config) : undefined };
  const variables = {
    ...Object.fromEntries(
      Object.entries(context.host.env).filter(([name]) => CLOUD.test(name) && !MODEL_KEY.test(name)),
    ),
    ...context.settings.command_env,
    ...Object.fromEntries((env ?? []).map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: "ExecCredential", spec }),
  };
  // As with kubectl, a path is relative to the kubeconfig.
  const program = command.includes("/") ? resolve(config.directory, command) : command;
  const { stdout } = await runCommand(context, [program, ...(args ?? [])], "read", variables);
  const credential = parseJson(stdout, credentialSchema);
  if (!credential.success)
    throw new Error(`${command} printed no credential: ${firstProblem(credential.error)}`);
  return credential.data.status;
}

function describe(config: KubeContext): object {
  return {
    ...config.cluster,
    "certificate-authority": undefined,
    "certificate-authority-data": authorityOf(config)?.toString("base64"),
  };
}
