// A user's program, which is type-checked against the tarball and never run.
import { Client, convert, type Host, HostError, openStored, Package, pack } from "scenekeep";
import { nodeHost } from "scenekeep/node";

const own: Host = {
  list: () => [],
  inspect: () => ({ kind: "folder", size: 0 }),
  read: () => Promise.reject(new HostError("notFound")),
};
export const glb: Uint8Array | undefined = (await convert(own, "main.world", { to: "glb" })).files.get("scene.glb");
export const size: number | undefined = (await Package.open((await pack(nodeHost())).content)).entries[0]?.size;

const client = await Client.connect(openStored("game"));
export const replaced: string[] = (await client.call("save")).replaced;
// @ts-expect-error No such format.
await convert(own, "main.world", { to: "fbx" });
// @ts-expect-error It needs a document.
await client.call("open");
// @ts-expect-error The parameter is `document`.
await client.call("open", { path: "main.world" });
