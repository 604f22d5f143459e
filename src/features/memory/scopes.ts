import type { Place } from "../../core/request.ts";

/** A scope is whose memories they are, and where they may be used. */

export const everywhere = (user: string): string => `${user}:everywhere`;
export const inDirect = (user: string): string => `${user}:direct`;
export const onlyIn = (user: string, channel: string): string => `${user}:in:${channel}`;
export const ofChannel = (channel: string): string => `channel:${channel}`;

export function isPersonal(scope: string): boolean {
  return !scope.startsWith("channel:");
}

/** All the scopes that may be used at a place. With no `user`, only the channel's. */
export function scopesAt({ channel, direct }: Pick<Place, "channel" | "direct">, user?: string): string[] {
  const personal = user ? [everywhere(user), direct ? inDirect(user) : onlyIn(user, channel)] : [];
  return direct ? personal : [...personal, ofChannel(channel)];
}
