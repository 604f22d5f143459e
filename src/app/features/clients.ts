import type { Wiring } from "../features.ts";

export function addClients(_wiring: Wiring): void {}
