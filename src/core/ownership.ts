import { personBehind, type Request } from "./request.ts";

/**
 * Whether the look-ups that `origin` made are the asker's own, to see whole. Another person's may have used their
 * account, or passed a rule that names them. Those of an alert or a schedule with no owner belong to its channel.
 */
export function ownsResults({ requester, place }: Request, origin: Request): boolean {
  if (requester.kind === origin.requester.kind && requester.id === origin.requester.id) return true;
  if (requester.kind !== "person") return false;
  const owner = personBehind(origin.requester);
  return owner ? owner === requester.id : !origin.quiet && origin.place.channel === place.channel;
}
