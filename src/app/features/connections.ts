import type { Wiring } from "../features.ts";

export function addConnections(_wiring: Wiring): void {}
