#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import "./check-node.js";

// On a machine with much memory, V8 lets the heap reach four times what is in use before it collects the garbage.
// This comes before loading, since V8 rejects cached code that was saved under other flags.
if (process.argv[2] === "start") setFlagsFromString("--heap-growing-percent=50");

// A static import would fail on an older Node before the check could run, and so would a top-level await.
void import("./load.js").then(async ({ load }) => (await load()).cli());
