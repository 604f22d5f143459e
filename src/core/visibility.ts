import type { Directory } from "./directory.ts";
import { personBehind, type Place, type Requester } from "./request.ts";

/** Anything that is said or shown in a place. A direct message belongs to its requester, or to nobody if there is none. */
export interface Placed {
  place: Place;
  requester?: Requester;
}

/** Whether every full member of the workspace can read a place. False whenever that cannot be told. */
export async function isPublic(directory: Directory, { channel, direct }: Place): Promise<boolean> {
  return !direct && (await directory.channel(channel)).public;
}

/** Whether a person could open the place now. Guests and outsiders see only the channels that they are in. */
export async function canSee(
  directory: Directory,
  user: string,
  { place, requester }: Placed,
): Promise<boolean> {
  if (place.direct) return requester !== undefined && personBehind(requester) === user;
  const [open, { standing }] = await Promise.all([isPublic(directory, place), directory.person(user)]);
  if (open && standing === "member") return true;
  return (await directory.channelMembers(place.channel, { fresh: true })).has(user);
}

/**
 * Whether what was said in one place may be told in another. A direct message may be told what its person can see.
 * A channel may be told what is its own and, unless another organisation reads it, what is public.
 */
export async function mayShow(directory: Directory, from: Placed, to: Placed): Promise<boolean> {
  if (to.place.direct) {
    const reader = to.requester && personBehind(to.requester);
    return reader !== undefined && canSee(directory, reader, from);
  }
  if (from.place.channel === to.place.channel) return true;
  return (await isPublic(directory, from.place)) && !(await directory.channel(to.place.channel)).shared;
}

/** Keeps the things that may be shown in a place. Every list, count and digest that spans places must use this. */
export async function showable<T extends Placed>(
  directory: Directory,
  things: readonly T[],
  to: Placed,
): Promise<T[]> {
  const byChannel = new Map<string, Promise<boolean>>();
  const verdicts = await Promise.all(
    things.map((thing) => {
      const { channel, direct } = thing.place;
      const verdict = (!direct && byChannel.get(channel)) || mayShow(directory, thing, to);
      byChannel.set(channel, verdict);
      return verdict;
    }),
  );
  return things.filter((_, index) => verdicts[index]);
}
