#!/usr/bin/env node
import { load } from "./load.js";

await (await load()).cli();
