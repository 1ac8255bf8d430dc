/** What the preview's server tells its page about a project. */
export interface Listing {
  name: string;
  /** A file's `stamp` changes when it does. */
  files: { path: string; size: number; stamp: string }[];
  /** The folders that hold a `.gdignore`, each with its `/`. Godot goes by that name alone, so the file need not be served. */
  ignoredByGodot: string[];
  /** What is there and is not served, apart from hidden files. */
  withheld: { path: string; reason: string }[];
}
