import { load } from "./load.js";

await (await load()).devBot();
