#!/usr/bin/env node
import { register } from "tsx/esm/api";

// The packages that every bot needs load sooner, and in less memory, before the TypeScript loader is in place.
if (process.argv[2] === "start") await import("./packages.js");

register({ tsconfig: false });
await import("../src/cli/main.ts");
