import type { Wiring } from "../features.ts";

export function addMemory(_wiring: Wiring): void {}
