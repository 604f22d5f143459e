import { Collections } from "../../src/adapters/redis/collections.ts";
import { scratchRedis } from "./scratch.ts";

/** An empty store for one test. */
export async function openStorage() {
  return new Collections((await scratchRedis()).client);
}
