#!/usr/bin/env node
// The command `scenekeep-preview`.
import { readdirSync, realpathSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

import { WatchedFolder } from "./preview/folder.js";
import { previewServer } from "./preview/server.js";

const USAGE = `Usage: scenekeep-preview [DIR] [--port N]

Serves the export preview on 127.0.0.1. With DIR, it opens that project and reloads when a file changes.
The default port is 8460, and 0 is any free one.`;

function quit(text: string, status: number): never {
  (status === 0 ? console.log : console.error)(text);
  process.exit(status);
}

function parseArguments(): { port: number; dir?: string } {
  try {
    const options = { port: { type: "string" }, help: { type: "boolean", short: "h" } } as const;
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const port = values.port ?? "8460";
    if (values.help) quit(USAGE, 0);
    if (!/^\d+$/.test(port) || Number(port) > 65535) throw new Error(`\`${port}\` is no port`);
    if (positionals.length > 1) throw new Error("give one folder");
    return { port: Number(port), dir: positionals[0] };
  } catch (error) {
    quit(`Error: ${(error as Error).message}\n\n${USAGE}`, 2);
  }
}

function watch(dir: string): WatchedFolder {
  try {
    readdirSync(dir);
  } catch (error) {
    const causes: Record<string, string> = { ENOENT: "does not exist", ENOTDIR: "is not a folder" };
    quit(`Error: \`${dir}\` ${causes[(error as NodeJS.ErrnoException).code ?? ""] ?? "can't be read"}\nHint: Give a project's folder.`, 1);
  }
  return new WatchedFolder(realpathSync.native(dir));
}

const { port, dir } = parseArguments();
const server = previewServer(fileURLToPath(new URL("site", import.meta.url)), dir === undefined ? undefined : watch(dir));
server.on("error", (error) => quit(`Error: can't serve on port ${port}: ${error.message}\nHint: Choose another with --port.`, 1));
server.listen(port, "127.0.0.1", () => {
  console.log(`The export preview is at http://127.0.0.1:${(server.address() as AddressInfo).port}/ (Ctrl-C stops it).`);
});
