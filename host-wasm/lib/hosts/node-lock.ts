// Node has no call for file locks. Each system has another way to the lock that the native program takes.
import { spawn } from "node:child_process";
import { constants, type FileHandle, open, stat } from "node:fs/promises";

import { HostError } from "../host.js";

const BSD = { shared: 0x10, exclusive: 0x20 };
/** libuv's flag for opening a file that nobody else may have open. */
const WINDOWS_UNSHARED = 0x10000000;

/** A lock belongs to the open file, which the child shares, so it outlasts the child and ends with this process. */
function flock(file: FileHandle, exclusive: boolean): Promise<void> {
  return new Promise((taken, refused) => {
    spawn("flock", ["-n", exclusive ? "-x" : "-s", "3"], { stdio: ["ignore", "ignore", "ignore", file.fd] })
      .on("error", (error) => {
        refused(new HostError("unsupported", `locking needs the program \`flock\`, from util-linux (${error.message})`));
      })
      .on("exit", (status) => {
        if (status === 0) taken();
        else refused(status === 1 ? new HostError("busy") : new HostError("other", `\`flock\` ended with ${status}`));
      });
  });
}

/** Tries once. Closing the file frees the lock. */
export async function tryLock(path: string, exclusive: boolean): Promise<FileHandle> {
  const access = exclusive ? constants.O_RDWR | constants.O_CREAT : constants.O_RDONLY;
  if (process.platform === "win32") return open(path, access | WINDOWS_UNSHARED);
  const locksOnOpening = /darwin|bsd/.test(process.platform);
  const locking = locksOnOpening ? constants.O_NONBLOCK | (exclusive ? BSD.exclusive : BSD.shared) : 0;
  const file = await open(path, access | locking);
  try {
    if (!locksOnOpening) await flock(file, exclusive);
    // The last holder may have removed the file, and a lock on that would keep nobody out.
    const [held, named] = await Promise.all([file.stat(), stat(path).catch(() => undefined)]);
    if (held.ino !== named?.ino) throw new HostError("busy");
    return file;
  } catch (error) {
    await file.close();
    throw error;
  }
}
