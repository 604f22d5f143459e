import { format } from "node:util";
import { vi } from "vitest";
import { createProgram } from "../../src/cli/program.ts";
import { Problem } from "../../src/core/errors.ts";

let last: Promise<unknown> = Promise.resolve();

/** Runs a command line that ends by itself in this process, which saves the seconds that starting one takes. */
export function runHere(args: string[], { cwd, env }) {
  const result = last.then(async () => {
    const said = { code: 0, stdout: "", stderr: "" };
    const before = { cwd: process.cwd(), env: process.env };
    const spies = [
      vi
        .spyOn(console, "log")
        .mockImplementation((...words) => void (said.stdout += `${format(...words)}\n`)),
      vi
        .spyOn(console, "error")
        .mockImplementation((...words) => void (said.stderr += `${format(...words)}\n`)),
      vi
        .spyOn(process.stdout, "write")
        .mockImplementation((text: string) => Boolean((said.stdout += text) || true)),
    ];
    process.chdir(cwd);
    process.env = { ...env };
    try {
      await createProgram().parseAsync(args, { from: "user" });
      return { ...said, code: Number(process.exitCode ?? 0) };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return { ...said, code: 1, stderr: said.stderr + error.message };
    } finally {
      process.chdir(before.cwd);
      Object.assign(process, { env: before.env, exitCode: undefined });
      for (const spy of spies) spy.mockRestore();
    }
  });
  last = result.catch(() => {});
  return result;
}
