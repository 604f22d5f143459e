import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { inRepository } from "../support/scratch.ts";
import { startTeam } from "../support/team.ts";

/** Runs a copy of an example as it stands, so that its files can be changed. */
export async function startExample(name, { bots = 1, ...options }: any = {}) {
  const team = await startTeam({ ...options, bots: 0 });
  cpSync(inRepository(`examples/${name}`), team.folder, {
    recursive: true,
    filter: (path) => !/\/\.(countersign|env)$/.test(path),
  });
  symlinkSync(inRepository("node_modules"), join(team.folder, "node_modules"));
  if (bots > 0) await team.addBot();
  return team;
}
