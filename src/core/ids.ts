import { hash, randomUUID } from "node:crypto";
import { stringify } from "safe-stable-stringify";

/** 80 random bits, short enough to read out. */
export function newId(): string {
  const id = randomUUID();
  return id.slice(0, 8) + id.slice(24);
}

/** Equal for equal data, whatever the order of its keys. */
export function digest(value: unknown): string {
  return hash("sha256", stringify(value) ?? "");
}
