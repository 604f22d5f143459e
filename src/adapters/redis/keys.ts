/** One hash tag puts every key in one cluster slot, so that a script can touch any of them. */
export const PREFIX = "{countersign}";

export const SCHEDULE_QUEUE = "schedules-config";

export const keys = {
  format: `${PREFIX}:format`,
  due: `${PREFIX}:due`,
  /** Every worker subscribes to this channel, and each format has its own. */
  notifications: `${PREFIX}:notifications:2`,
  audit: `${PREFIX}:audit`,
  auditHead: `${PREFIX}:audit:head`,
  auditCheckpoint: `${PREFIX}:audit:checkpoint`,
  /** BullMQ's index of the schedules. */
  schedules: `${PREFIX}:${SCHEDULE_QUEUE}:repeat`,
  receipt: (id: string): string => `${PREFIX}:receipt:${id}`,
  record: (key: string): string => `${PREFIX}:record:${key}`,
  log: (log: string): string => `${PREFIX}:log:${log}`,
  index: (index: string): string => `${PREFIX}:index:${index}`,
  items: (mailbox: string): string => `${PREFIX}:mail:${mailbox}`,
  lease: (mailbox: string): string => `${PREFIX}:lease:${mailbox}`,
  collection: (name: string): string => `${PREFIX}:collection:${name}`,
};
