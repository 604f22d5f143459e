import type { Wiring } from "../features.ts";

export function addTelemetry(_wiring: Wiring): void {}
