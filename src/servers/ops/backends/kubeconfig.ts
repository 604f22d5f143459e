import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parse, YAMLError } from "yaml";
import { z } from "zod";
import type { Endpoint } from "../api.ts";
import { firstProblem } from "../parse-json.ts";

/** kubectl writes what is unset as null or as an empty string. */
const text = z.coerce
  .string()
  .nullish()
  .transform((value) => value || undefined);

const clusterSchema = z.object({
  server: z.string(),
  "certificate-authority": text,
  "certificate-authority-data": text,
  "insecure-skip-tls-verify": z.boolean().nullish(),
  "tls-server-name": text,
  "proxy-url": text,
});

const providerSchema = z.object({
  "id-token": text,
  "access-token": text,
  tokenFile: text,
  "cmd-path": text,
  exec: z.unknown().optional(),
});

const userSchema = z.object({
  token: text,
  tokenFile: text,
  "token-file": text,
  "client-certificate": text,
  "client-certificate-data": text,
  "client-key": text,
  "client-key-data": text,
  as: text,
  exec: z.unknown().optional(),
  "auth-provider": z.object({ config: providerSchema.nullish() }).nullish(),
});

const fileSchema = z.object({
  "current-context": text,
  contexts: z.array(z.object({ name: text, context: z.object({ cluster: text, user: text }) })).nullish(),
  clusters: z.array(z.object({ name: text, cluster: clusterSchema })).nullish(),
  users: z.array(z.object({ name: text, user: userSchema.nullish() })).nullish(),
});

/** One context of a kubeconfig. */
export interface KubeContext {
  cluster: Partial<z.output<typeof clusterSchema>> & { server: string };
  user: Partial<z.output<typeof userSchema>>;
  /** What its paths are relative to. */
  directory: string;
}

export function readKubeContext(file: string, chosen?: string): KubeContext {
  const parsed = fileSchema.safeParse(parseQuietly(readFileSync(file, "utf8")));
  if (!parsed.success) throw new Error(firstProblem(parsed.error));
  const { contexts, clusters, users } = parsed.data;
  const wanted = chosen ?? parsed.data["current-context"] ?? "";
  const context = contexts?.find(({ name }) => name === wanted)?.context;
  const cluster = context && clusters?.find(({ name }) => name === context.cluster)?.cluster;
  if (!cluster) throw new Error(`no context "${wanted}" with a cluster`);
  if (/^http:/i.test(cluster.server) && !cluster["insecure-skip-tls-verify"])
    throw new Error("a server with plain http needs insecure-skip-tls-verify");
  const user = users?.find(({ name }) => name === context.user)?.user ?? {};
  return { cluster, user, directory: dirname(file) };
}

/** The parser's errors and warnings quote the file, token and all. */
function parseQuietly(source: string): unknown {
  try {
    return parse(source, { merge: true, logLevel: "error" });
  } catch (error) {
    const line = error instanceof YAMLError && error.linePos?.[0].line;
    throw new Error(`the file is not valid YAML${line ? ` at line ${line}` : ""}`);
  }
}

export function authorityOf({ cluster, directory }: KubeContext): Buffer | undefined {
  return contentOf(directory, cluster["certificate-authority"], cluster["certificate-authority-data"]);
}

/** Reads the files that the context names on each call, since tokens and certificates are rotated. */
export function accessOf(context: KubeContext): Pick<Endpoint, "url" | "headers" | "route"> {
  const { cluster, user, directory } = context;
  const provider = user["auth-provider"]?.config;
  const tokenFile = user.tokenFile ?? user["token-file"] ?? provider?.tokenFile;
  const token =
    user.token ??
    contentOf(directory, tokenFile)?.toString().trim() ??
    provider?.["id-token"] ??
    provider?.["access-token"];
  const headers = {
    ...(token && { authorization: `Bearer ${token}` }),
    ...(user.as && { "impersonate-user": user.as }),
  };
  const tls = {
    ca: authorityOf(context),
    cert: contentOf(directory, user["client-certificate"], user["client-certificate-data"]),
    key: contentOf(directory, user["client-key"], user["client-key-data"]),
    servername: cluster["tls-server-name"],
    ...(cluster["insecure-skip-tls-verify"] && { rejectUnauthorized: false }),
  };
  return { url: cluster.server, headers, route: { tls, proxy: cluster["proxy-url"] } };
}

function contentOf(directory: string, file?: string, base64?: string): Buffer | undefined {
  if (file) return readFileSync(resolve(directory, file));
  return base64 ? Buffer.from(base64, "base64") : undefined;
}
