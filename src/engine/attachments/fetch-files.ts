import { messageOf } from "../../core/errors.ts";
import type { FileContent, StoredFile } from "../../core/files.ts";
import type { Outlet } from "../../core/outlet.ts";
import { personBehind, type Attached, type Remark, type Request } from "../../core/request.ts";
import { fileKeyPrefix, type Thread } from "../../core/thread.ts";
import { clip } from "../../core/words.ts";
import { storeFile, type Change } from "../../storage/index.ts";
import { notice } from "../mailboxes.ts";
import { formatOf, toReadable } from "./formats.ts";

const TIMEOUT_MS = 20_000;

/** With base64's third on top, these keep a model's request under 20 MB. */
const FILES = { count: 10, allBytes: 12_000_000, textBytes: 1_000_000 };

/** A file, and the key under which it is stored. */
type Wanted = Attached & { key: string };

export interface Fetched {
  files?: StoredFile[];
  /** One for each file that was not read. */
  remarks: Remark[];
  /** They store the files, and tell the requester about those of theirs that were not read. */
  changes: Change[];
}

/** Fetches the files of some messages that a thread has not seen yet. The first messages get the room first. */
export async function fetchFiles(
  outlet: Outlet,
  thread: Thread,
  request: Request,
  messages: { id: string; attached?: Attached[] }[],
): Promise<Fetched> {
  const fetched: Fetched = { remarks: [], changes: [] };
  const listed = messages.flatMap(({ id, attached = [] }) =>
    attached.map((file, index) => ({ ...file, key: `${fileKeyPrefix(id)}${index}` })),
  );
  if (listed.length === 0) return fetched;

  const known = keysIn(thread);
  const skip = ({ key, name }: Wanted, why: string): void => {
    const text = `The attached file ${clip(name, 100)} was not read: ${why}.`;
    fetched.remarks.push({ id: key, author: "Countersign", trusted: true, text });
    const person = personBehind(request.requester);
    if (person && key.startsWith(fileKeyPrefix(request.id)))
      fetched.changes.push(notice(person, request.place, text.replace(/[{}]/g, "")));
  };

  const room = { files: FILES.count, bytes: FILES.allBytes };
  const reading: { file: Wanted; content: Promise<FileContent | string> }[] = [];
  for (const named of listed.filter(({ key }) => !known.has(key))) {
    for (const file of room.files > 0 ? await lookUp(outlet, named, skip) : [named]) {
      const why = whyUnread(file, room);
      if (!why) [room.files, room.bytes] = [room.files - 1, room.bytes - file.bytes];
      reading.push({ file, content: why ? Promise.resolve(why) : read(outlet, file).catch(messageOf) });
    }
  }
  for (const { file, content } of reading) {
    const readable = await content;
    if (typeof readable === "string") skip(file, readable);
    else {
      const { file: stored, change } = storeFile(file.key, readable);
      (fetched.files ??= []).push({ ...stored, from: file.from });
      fetched.changes.push(change);
    }
  }
  return fetched;
}

/** The files that a thread has read, or has said that it could not. */
function keysIn({ events }: Thread): Set<string> {
  return new Set(
    events.flatMap((event) =>
      event.type === "request" || event.type === "note"
        ? [...(event.files ?? []).map(({ key }) => key), ...(event.earlier ?? []).map(({ id }) => id)]
        : [],
    ),
  );
}

async function lookUp(
  outlet: Outlet,
  named: Wanted,
  skip: (file: Wanted, why: string) => void,
): Promise<Wanted[]> {
  if (!named.lookUp) return [named];
  try {
    return (await outlet.lookUpFile(named.lookUp, AbortSignal.timeout(TIMEOUT_MS))).map((file, index) => ({
      ...file,
      from: file.from ?? named.from,
      key: index === 0 ? named.key : `${named.key}-${index}`,
    }));
  } catch (error) {
    skip(named, messageOf(error));
    return [];
  }
}

async function read(outlet: Outlet, file: Attached): Promise<FileContent> {
  if (file.text !== undefined) return { ...file, data: Buffer.from(file.text) };
  return toReadable({ ...file, data: await outlet.download(file, AbortSignal.timeout(TIMEOUT_MS)) });
}

function whyUnread(file: Attached, room: { files: number; bytes: number }): string | undefined {
  const full = "one request may bring 10 files and 12 MB at most";
  if (room.files === 0) return full;
  if (!file.url && file.text === undefined) return "it was deleted, or is hidden from the bot";
  const format = formatOf(file);
  if (!format) return "only text, Excel (.xlsx), PDF, PNG, JPEG and WebP files can be";
  if (format === "text" && file.bytes > FILES.textBytes) return "a text file may be 1 MB at most";
  return file.bytes > room.bytes ? full : undefined;
}
