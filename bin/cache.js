import { hash } from "node:crypto";
import { lstatSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";

/** Changes whenever the file does. Unlike the time of modification, `ctime` cannot be set back. */
function stampOf(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && `${stats.ctimeMs} ${stats.size}`;
}

/** The stamp is taken first, so that an edit during the read is noticed by the next run. */
export function readSource(path) {
  const stamp = stampOf(path);
  const text = readFileSync(path, "utf8");
  return { text, version: { stamp, digest: hash("sha256", text) } };
}

/** Unpacking an image gives every file a new stamp, so then the contents decide. */
export function isUnchanged(path, { stamp, digest }) {
  const now = stampOf(path);
  return now !== undefined && (now === stamp || readSource(path).version.digest === digest);
}

/** What is kept here gets run, so a folder that anyone else owns or can open is not used. */
function pathOf(name) {
  const user = process.getuid?.();
  const folder = process.env.COUNTERSIGN_CACHE || join(tmpdir(), `countersign-${user ?? "cache"}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  // Windows has no user ids, and gives each user a temporary folder.
  if (user !== undefined && (!stats.isDirectory() || stats.uid !== user || stats.mode & 0o077))
    throw new Error(`${folder} is not private.`);
  return join(folder, name);
}

/** The cache only saves time, so one that cannot be read counts as empty. */
export function readCache(name) {
  try {
    return deserialize(readFileSync(pathOf(name)));
  } catch {
    return undefined;
  }
}

/** Renaming is one step, so a process that reads meanwhile gets the old value or the new one, whole. */
export function writeCache(name, value) {
  let draft;
  try {
    const path = pathOf(name);
    draft = `${path}.${crypto.randomUUID()}`;
    writeFileSync(draft, serialize(value), { mode: 0o600, flush: true });
    renameSync(draft, path);
  } catch {
    if (draft) rmSync(draft, { force: true });
  }
}
