// Modes, owners and POSIX ACLs. Where permissions can't be copied exactly, they are narrowed.
//
// Node has no call for ACLs. On Linux `ls` tells which files have one, and `cp` copies it.
import type { FileHandle } from "node:fs/promises";

import type { Access, AccessRule } from "../host.js";

const fs = process.getBuiltinModule("node:fs/promises");

const SET_UID = 0o4000;
const SET_GID = 0o2000;
/** How many paths one command line takes. */
const MOST_LISTED = 128;

interface Permissions {
  path: string;
  inode: bigint;
  isFolder: boolean;
  uid: number;
  gid: number;
  mode: number;
  /** With an ACL the mode does not say who has access: the group's bits are only the mask of its entries. */
  hasAcl: boolean;
}

function run(program: string, words: string[]): Promise<{ ok: boolean; output: string }> {
  const { execFile } = process.getBuiltinModule("node:child_process");
  return new Promise((done) => execFile(program, words, (error, output) => done({ ok: !error, output })));
}

/** The paths that wait for the next run of `ls`, and the inodes among them that turn out to have an ACL. */
let listing: { paths: Set<string>; inodes: Promise<Set<string>> } | undefined;

async function hasAcl(path: string, inode: bigint): Promise<boolean> {
  if (process.platform !== "linux") return false;
  if (!listing || listing.paths.size >= MOST_LISTED) {
    const paths = new Set<string>();
    const inodes = new Promise((resolve) => setImmediate(resolve)).then(async () => {
      if (listing?.paths === paths) listing = undefined;
      const { output } = await run("ls", ["-dLinq", "--", ...paths]);
      return new Set(output.match(/\d+(?= \S{10}\+ )/g));
    });
    listing = { paths, inodes };
  }
  listing.paths.add(path);
  return (await listing.inodes).has(String(inode));
}

export async function permissionsAt(path: string): Promise<Permissions> {
  // It is looked at without a wait, so that the requests of one batch share one run of `ls`.
  const found = process.getBuiltinModule("node:fs").statSync(path, { bigint: true });
  const [uid, gid, mode] = [Number(found.uid), Number(found.gid), Number(found.mode) & 0o7777];
  return { path, inode: found.ino, isFolder: found.isDirectory(), uid, gid, mode, hasAcl: await hasAcl(path, found.ino) };
}

/** Whether the group (shift 3) or others (shift 0) may reach the content: enter a folder, or read a file. */
function admits({ isFolder, mode }: Permissions, shift: number): boolean {
  return ((mode >> shift) & (isFolder ? 1 : 4)) !== 0;
}

function isPublic(found: Permissions): boolean {
  return !found.hasAcl && admits(found, 3) && admits(found, 0);
}

/** The mode under another group. Members of either may have been in either class, so both keep what both had. */
function regrouped(mode: number): number {
  const common = (mode >> 3) & mode & 7;
  return (mode & 0o7700 & ~SET_GID) | (common << 3) | common;
}

/** Gives `file` an owner and a group as far as this user may, and returns those that it then has. */
async function giveAway(file: FileHandle, uid: number, gid: number): Promise<{ uid: number; gid: number; mode: number }> {
  const own = await file.stat();
  if (own.uid === uid && own.gid === gid) return own;
  // Only the superuser may give a file away, but a member may still give it its group.
  await file
    .chown(uid, gid)
    .catch(() => file.chown(-1, gid))
    .catch(() => undefined);
  return file.stat();
}

async function setMode(file: FileHandle, mode: number): Promise<void> {
  if (((await file.stat()).mode & 0o7777) !== mode) await file.chmod(mode);
}

/** Gives `file`, which is at `path`, the permissions of `model`, or narrower ones. */
export async function copyPermissions(file: FileHandle, path: string, model: Permissions): Promise<void> {
  const isFolder = (await file.stat()).isDirectory();
  let mode = model.isFolder ? (model.mode | 0o700) & (isFolder ? 0o7777 : 0o666) : model.mode;
  const own = await giveAway(file, model.uid, model.gid);
  // Whatever lies in the model is guarded by it, ACL and all.
  const isGuarded = path.startsWith(`${model.path}/`);
  const aclMatters = !isGuarded && !isPublic(model) && (model.hasAcl || (await permissionsAt(path)).hasAcl);
  if (aclMatters) {
    const mayCopy = !isFolder && !model.isFolder && (own.gid === model.gid || admits(model, 0));
    if (mayCopy && (await run("cp", ["--attributes-only", "--preserve=mode", "--", model.path, path])).ok) return;
    mode &= 0o700;
  }
  if (own.gid !== model.gid && !model.hasAcl) mode = regrouped(mode);
  await setMode(file, own.uid === model.uid ? mode : mode & ~SET_UID);
}

export async function inspectAccess(path: string): Promise<Access> {
  const found = await permissionsAt(path);
  // In a shared project each folder has its maker as its owner. Two ACLs can't be compared, so they count as different.
  const people = [admits(found, 3) ? "" : found.uid, found.gid, found.hasAcl ? found.inode : ""];
  const rights = found.mode & (found.isFolder ? SET_GID | 0o011 : 0o044);
  return {
    public: isPublic(found),
    class: !found.isFolder && isPublic(found) ? "" : [rights, ...people].join(" "),
    executable: !found.isFolder && (found.mode & 0o100) !== 0,
  };
}

async function narrow(file: FileHandle, path: string, guards: string[]): Promise<void> {
  const [own, found] = await Promise.all([permissionsAt(path), Promise.all(guards.map(permissionsAt))]);
  let { mode, gid } = own;
  const listable = own.isFolder ? 4 : 0;
  for (const guard of found.filter((guard) => !isPublic(guard))) {
    if (admits(guard, 3) && !guard.hasAcl && !own.hasAcl) {
      mode = (gid === guard.gid ? mode : regrouped(mode)) & (0o7770 | listable);
      gid = guard.gid;
    } else {
      mode &= 0o7700 | (listable << 3) | listable;
    }
  }
  await setMode(file, (await giveAway(file, own.uid, gid)).gid === gid ? mode : regrouped(mode));
}

export async function setAccess(path: string, rule: AccessRule): Promise<void> {
  const file = await fs.open(path, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  try {
    const own = await file.stat();
    if ("like" in rule) await copyPermissions(file, path, await permissionsAt(rule.like));
    else if ("within" in rule) await narrow(file, path, rule.within);
    else if ("executable" in rule) await setMode(file, (own.mode & 0o7777) | ((own.mode & 0o444) >> 2));
    else {
      const folder = await fs.stat(rule.newIn);
      if (folder.mode & SET_GID) await giveAway(file, own.uid, folder.gid);
    }
  } finally {
    await file.close();
  }
}
