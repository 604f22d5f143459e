import type { Wiring } from "../features.ts";

export function addFinance(_wiring: Wiring): void {}
