// Run as `bundle.js ROOT`, and writes the bundle to standard output.
import { hash } from "node:crypto";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { serialize } from "node:v8";
import { build } from "esbuild";
import { readSource } from "./cache.js";
import { placesOf } from "./stacks.js";

/** Node loads these itself, as CommonJS. Import from them by name, since their default export differs there. */
const EXTERNAL = [
  // It finds its own files at run time.
  "jsonc-parser",
  // They are large, and most commands need none. With them, every process holds twice the script, and making it takes 1 GB.
  "@anthropic-ai/sdk",
  "@google/genai",
  "@opentelemetry/*",
  "@slack/*",
  "bullmq",
  "google-auth-library",
  "ioredis",
  "openai",
  "prom-client",
  "ws",
];

/** Hides a library's own source map, so that stack traces name the file that is installed. */
const NO_MAP = `\n//# sourceMappingURL=data:application/json;base64,${btoa('{"version":3,"sources":[],"mappings":""}')}`;

/**
 * Joins the source and its libraries into one CommonJS script. What is imported lazily still runs lazily.
 * `versions` says how each file stood when it was read.
 */
async function bundle(root) {
  const versions = new Map();
  function read(path) {
    const { text, version } = readSource(path);
    versions.set(path, version);
    return text;
  }
  for (const path of ["package.json", "bin/bundle.js", "bin/stacks.js"]) read(join(root, path));

  function setup(plugin) {
    plugin.onResolve({ filter: /\/import-module\.ts$/ }, () => ({ path: "import-module", external: true }));
    plugin.onLoad({ filter: /\.([cm]?js|ts|json)$/ }, ({ path }) => {
      const text = read(path);
      if (path.endsWith(".json")) return { contents: text, loader: "json" };
      // A file still finds what lies beside its source.
      const contents = text.replaceAll("import.meta.url", () => JSON.stringify(pathToFileURL(path)));
      return path.endsWith(".ts") ? { contents, loader: "ts" } : { contents: contents + NO_MAP };
    });
  }

  const { outputFiles } = await build({
    stdin: {
      contents: `exports.cli = () => import("./src/cli/main.ts"); exports.devBot = () => import("./src/cli/dev-bot.ts");`,
      resolveDir: root,
    },
    absWorkingDir: root,
    outfile: "bundle.js",
    write: false,
    bundle: true,
    platform: "node",
    target: "node20.19",
    conditions: [],
    external: EXTERNAL,
    supported: { "dynamic-import": false, "template-literal": false },
    tsconfigRaw: {},
    minify: true,
    // An escape moves what follows it on its line away from its place in the map, so lines are kept short.
    lineLimit: 100,
    keepNames: true,
    legalComments: "none",
    sourcemap: "external",
    sourcesContent: false,
    logLevel: "error",
    // Of `import.meta`, only `url` works in the bundle.
    logOverride: { "empty-import-meta": "error" },
    plugins: [{ name: "read", setup }],
  });
  const [map, code] = outputFiles.map(({ text }) => text);
  const { sources, mappings } = JSON.parse(map);
  return {
    // The same for processes that make it at once, so that either can use what V8 compiled for the other.
    id: hash("sha256", code),
    versions,
    // V8 holds a script at one byte a character only if all of it fits. Lowering templates made these escapes safe.
    code: Buffer.from(
      `(function (exports, require) {"use strict";\n${code.replace(/\P{ASCII}/gu, escape)}\n})`,
    ),
    sources: sources.map((path) => join(root, path)),
    places: await placesOf(mappings),
  };
}

const escape = (character) =>
  character
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");

process.stdout.write(serialize(await bundle(process.argv[2])));
