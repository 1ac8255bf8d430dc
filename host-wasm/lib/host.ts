/** A value, now or later. */
export type Awaitable<T> = T | Promise<T>;

export type EntryKind = "file" | "folder" | "link" | "other";

/** One name in a folder. */
export interface FolderEntry {
  name: string;
  kind: EntryKind;
}

/** What is at a path. */
export interface Metadata {
  kind: EntryKind;
  size: number;
  readOnly?: boolean;
  /** Differs between two file systems, across which nothing can be renamed. */
  volume?: string;
  /** Changes whenever the host can tell that the file did. */
  stamp?: string;
  /** When the file last changed, in milliseconds since 1970. */
  modified?: number;
}

/** Who may read a file or enter a folder, apart from what the folders above it allow. */
export interface Access {
  /** Whether everybody may. */
  public: boolean;
  /** Equal for two files, or two folders, that admit the same people. */
  class: string;
  /** Whether it is a file that its owner may run. */
  executable?: boolean;
}

/** The permissions to give a file or folder. */
export type AccessRule =
  /** Those of this path. A file that follows a folder is not executable, and whatever follows a folder stays writable by its owner. */
  | { like: string }
  /** Those that a file would have inherited, had it been made in this folder. */
  | { newIn: string }
  /** Its own, less the access of anybody whom one of these paths keeps out. A folder can still be listed. */
  | { within: string[] }
  /** Its own, and whoever may read the file may run it. */
  | { executable: true };

/** Part of a file, and the size of the whole. */
export interface Slice {
  bytes: Uint8Array;
  size: number;
}

/** SHA-256 in pieces. */
export interface Hasher {
  update(bytes: Uint8Array): void;
  /** The hash in hexadecimal. */
  finish(): string;
}

/**
 * Where a project's files are. A host only carries requests out: every rule is the core's.
 *
 * Paths are absolute, with `/` between their steps. A host that is only read needs the first three methods. A method
 * fails by throwing a {@link HostError}, and several may be running at once.
 */
export interface Host {
  list(path: string): Awaitable<FolderEntry[]>;
  /** It does not follow a link at `path`. */
  inspect(path: string): Awaitable<Metadata>;
  /** The range is cut short at the file's end. */
  read(path: string, start: number, end: number): Awaitable<Slice>;

  /** Makes a file that does not exist yet, with the permissions of the file `like`. */
  write?(path: string, pieces: AsyncIterable<Uint8Array>, like?: string): Awaitable<void>;
  /** Adds to a file that exists. */
  append?(path: string, pieces: Uint8Array[]): Awaitable<void>;
  /** Moves in one atomic step. Without `replace`, anything at `to` is the failure `exists`. */
  rename?(from: string, to: string, replace: boolean): Awaitable<void>;
  remove?(path: string): Awaitable<void>;
  /** Makes a folder in one that exists. */
  makeFolder?(path: string): Awaitable<void>;
  /** A folder that is not empty is the failure `exists`. */
  removeFolder?(path: string): Awaitable<void>;
  /** Makes a file's content durable. */
  syncFile?(path: string): Awaitable<void>;
  /**
   * Takes a lock that the end of the page or process frees, and returns the function that frees it sooner. An exclusive
   * lock makes its file, and a shared one needs it. After a short wait, a lock that is held is the failure `busy`.
   */
  lock?(path: string, exclusive: boolean): Awaitable<() => Awaitable<void>>;

  /** Whether `rename` moves folders too. */
  readonly renamesFolders?: boolean;
  /** Makes a folder's names durable. */
  syncFolder?(path: string): Awaitable<void>;
  /** Gives a file a second name. Without it, the core copies. */
  link?(from: string, to: string): Awaitable<void>;
  setModified?(path: string, milliseconds: number): Awaitable<void>;
  /** A host with permissions has both this and `setAccess`. */
  inspectAccess?(path: string): Awaitable<Access>;
  /** It does not follow a link at `path`. */
  setAccess?(path: string, rule: AccessRule): Awaitable<void>;
  /** Follows every link in a path. A host with no links leaves it out. */
  locate?(path: string): Awaitable<string>;
  /** Makes a caller's path absolute. By default it starts from `/`. */
  resolve?(path: string): string;
  /** A quicker SHA-256 than the module's. */
  hasher?(): Hasher;
}

/** The failures that the core tells apart. A file on the way to a path is `notFound`. */
export type FailureKind = "notFound" | "exists" | "wrongKind" | "noSpace" | "denied" | "busy" | "unsupported" | "other";

/** Why a host's method did not work. Anything else that it throws counts as `other`. */
export class HostError extends Error {
  override readonly name = "HostError";
  readonly kind: FailureKind;

  /** `message` is for the user. Without one, the core has its own words. */
  constructor(kind: FailureKind, message?: string) {
    super(message);
    this.kind = kind;
  }
}

/** Settings of a host that takes locks. */
export interface LockOptions {
  /** How many milliseconds to wait for a lock that somebody else holds. The default is 10,000. */
  patience?: number;
}

/** @internal */
export const PATIENCE = 10_000;

/** @internal Tries again for as long as the failure is `busy`. */
export async function retry<T>(patience: number, attempt: () => Awaitable<T>): Promise<T> {
  const start = performance.now();
  for (let pause = 2; ; pause = Math.min(pause * 2, 100)) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof HostError && error.kind === "busy") || performance.now() - start >= patience) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/** @internal */
export function resolveOn(host: Host, path: string): string {
  return host.resolve?.(path) ?? `/${steps(path).join("/")}`;
}

/** @internal */
export function steps(path: string): string[] {
  return path.split("/").filter((step) => step !== "" && step !== ".");
}
