import { Temporal } from "temporal-polyfill";
import type { Responder } from "../operations.ts";
import type { OnCallSettings } from "../settings.ts";

/** Whoever has the shift, then the others in the order that their turns come. */
export function listRotation({ rotation = [], ...schedule }: OnCallSettings): Responder[] {
  const { shifts, until } = presentShift(schedule);
  const first = shifts % rotation.length;
  return [...rotation.slice(first), ...rotation.slice(0, first)].map((person, index) => ({
    level: index + 1,
    name: person.name ?? null,
    slack_id: person.slack_id ?? null,
    email: person.email?.toLowerCase() ?? null,
    until: index === 0 ? until : null,
  }));
}

/** Counts on the wall clock, so that a 09:00 handover stays at 09:00 when the clocks change. */
function presentShift({ starts, shift, timezone }: OnCallSettings): { shifts: number; until: string | null } {
  if (!starts) return { shifts: 0, until: null };
  const start = Temporal.PlainDateTime.from(starts);
  const endOf = (shifts: number) =>
    start.add({ milliseconds: (shifts + 1) * shift }).toZonedDateTime(timezone);
  const now = Temporal.Now.zonedDateTimeISO(timezone);
  // The wall clock can be an hour out around a change, so start one shift early and walk up.
  let shifts = Math.max(0, Math.floor(start.until(now.toPlainDateTime()).total("milliseconds") / shift) - 1);
  while (endOf(shifts).epochMilliseconds <= now.epochMilliseconds) shifts++;
  return { shifts, until: endOf(shifts).toInstant().toString() };
}
