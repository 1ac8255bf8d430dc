// The worker that `openStored` starts. Its first message is the settings.
import { opfsHost } from "./hosts/opfs.js";
import { Session } from "./session.js";
import type { StoredOptions } from "./stored.js";
import { serveSession } from "./workers.js";

type Settings = StoredOptions & { folder: string };

const settings = new Promise<Settings>((resolve) => {
  addEventListener("message", ({ data }: MessageEvent<Settings>) => resolve(data), { once: true });
});

serveSession(settings.then(async ({ folder, autosave, patience }) => Session.start(await opfsHost(folder, { patience }), { autosave })));
