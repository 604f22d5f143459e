import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { proxyVariables } from "../../../network/proxies.ts";
import { OutcomeUnknown } from "../../tool-error.ts";
import { excerpt } from "../excerpt.ts";
import type { CallContext } from "../operations.ts";

const MAX_OUTPUT = 2 ** 20;
// The bot's own environment holds its Slack and model keys, which a command has no use for.
const INHERITED = ["PATH", "HOME", "USER", "LANG", "TZ", "TMPDIR"];

interface Output {
  stdout: string;
  stderr: string;
}

/** Runs a program with no shell. A write that is cut short may have done its work, and says so. */
export function runCommand(
  context: CallContext,
  [program = "", ...args]: string[],
  kind: "read" | "write",
  variables: NodeJS.ProcessEnv = context.settings.command_env,
): Promise<Output> {
  const { settings, host, call } = context;
  const limit = kind === "write" ? "command_timeout" : "timeout";
  const child = spawn(program, args, {
    cwd: host.directory,
    env: {
      ...proxyVariables(host.env),
      ...Object.fromEntries(INHERITED.map((name) => [name, host.env[name]])),
      ...variables,
      COUNTERSIGN_CALL_ID: call.id,
    },
    stdio: ["ignore", "pipe", "pipe"],
    // A group of its own, so that stopping it stops what it started.
    detached: true,
  });

  const output: Output = { stdout: "", stderr: "" };
  let cancel: () => void;
  let timer: NodeJS.Timeout;
  return new Promise<Output>((resolve, reject) => {
    const cutShort = (why: string, fix: string) => {
      killGroup(child);
      const message = `The command ${program} ${why}. ${fix}`;
      reject(
        kind === "write" ? new OutcomeUnknown(`${message} It may have taken effect.`) : new Error(message),
      );
    };
    const finish = (code: number | null, signal: string | null) => {
      const said = excerpt((output.stderr || output.stdout).slice(-300));
      if (code === 0) resolve(output);
      else if (signal) cutShort(`was ended by ${signal}`, "Check the machine that runs it.");
      else reject(new Error(`The command ${program} failed with exit code ${code}${said && `: ${said}`}`));
    };

    const timeOut = () =>
      cutShort(`was stopped after ${settings[limit] / 1000} s`, `Raise ${limit} if it needs longer.`);
    timer = setTimeout(timeOut, settings[limit]);
    cancel = () => cutShort("was cancelled", "");
    if (kind === "read") call.signal.addEventListener("abort", cancel);

    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (chunk: string) => {
        output[stream] += chunk;
        if (output[stream].length <= MAX_OUTPUT) return;
        // A deploy script must not be killed for printing too much, so only the end of its output is kept.
        if (kind === "write") output[stream] = output[stream].slice(-MAX_OUTPUT / 2);
        else cutShort("printed more than 1 MB", "Make it print less.");
      });
    }
    child.on("error", ({ code }: NodeJS.ErrnoException) =>
      reject(new Error(`Cannot start ${program} (${code}). Check that it is installed and executable.`)),
    );
    child.on("close", finish);
    // A restart can leave a daemon holding the pipes, which then never close. It must outlive the call.
    child.on("exit", (code, signal) => {
      if (kind === "read") return;
      clearTimeout(timer);
      timer = setTimeout(finish, 250, code, signal);
      for (const pipe of [child.stdout, child.stderr]) (pipe as Socket).unref();
    });
  }).finally(() => {
    clearTimeout(timer);
    call.signal.removeEventListener("abort", cancel);
  });
}

function killGroup({ pid }: ChildProcess): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}
