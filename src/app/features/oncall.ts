import type { Wiring } from "../features.ts";

export function addOnCall(_wiring: Wiring): void {}
