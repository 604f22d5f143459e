// Finding, reading and compiling over a thousand files would take most of a command's time. So the first run joins them into
// one script, and later runs use that script, with what V8 compiled of it, for as long as none of the files changes.
import { hash } from "node:crypto";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { deserialize } from "node:v8";
import { Script } from "node:vm";
import { isUnchanged, readCache, writeCache } from "./cache.js";
import { SCRIPT, showSourcesInStacks } from "./stacks.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const START_UP_MS = 5000;

const keyOf = (...parts) => hash("sha256", JSON.stringify(parts));

/** Gives a function for each program, which imports it. */
export async function load() {
  const { id, code, sources, places } = await currentBundle();
  showSourcesInStacks(sources, places);
  const programs = {};
  const require = createRequire(import.meta.url);
  const run = compile(id, code.toString("latin1")).runInThisContext();
  run(programs, (name) => (name === "import-module" ? { importModule } : require(name)));
  return programs;
}

async function currentBundle() {
  const saved = readCache(keyOf(ROOT, SCRIPT));
  if (saved && [...saved.versions].every(([path, version]) => isUnchanged(path, version))) return saved;
  // In a process of its own, so that the bot does not keep the memory that this takes.
  const { execFileSync } = await import("node:child_process");
  const options = { maxBuffer: Infinity, stdio: ["ignore", "pipe", "inherit"] };
  const made = deserialize(execFileSync(process.execPath, [`${ROOT}bin/bundle.js`, ROOT], options));
  writeCache(keyOf(ROOT, SCRIPT), made);
  return made;
}

/** V8 compiles a function when it is first called, so its work is saved for each command, after the command has run. */
function compile(id, code) {
  const key = keyOf(ROOT, process.version, process.argv[2]);
  const saved = readCache(key);
  // V8 itself compares only the script's length.
  const cachedData = saved?.id === id ? saved.data : undefined;
  const script = new Script(code, { filename: SCRIPT, cachedData });
  if (cachedData && !script.cachedDataRejected) return script;

  const timer = setTimeout(save, START_UP_MS).unref();
  process.once("exit", save);
  function save(exitCode) {
    clearTimeout(timer);
    process.off("exit", save);
    if (!exitCode) writeCache(key, { id, data: script.createCachedData() });
  }
  return script;
}

let registering;

/** Takes the place of src/app/import-module.ts. The TypeScript loader costs a thread, so only a user's module starts it. */
async function importModule(url) {
  // Outside an ES package, TypeScript is CommonJS, which has a loader of its own.
  await (registering ??= Promise.all([import("tsx/esm/api"), import("tsx/cjs/api")]).then(([esm, cjs]) => {
    esm.register({ tsconfig: false });
    cjs.register();
  }));
  return import(url);
}
