import { type Awaitable, type FailureKind, HostError } from "../host.js";

/** Makes the function that runs a platform's call, and turns its errors into failures by their `code` or `name`. */
export function translating(kinds: Record<string, FailureKind>): <T>(call: () => Awaitable<T>) => Promise<T> {
  return async (call) => {
    try {
      return await call();
    } catch (error) {
      const { code, name, message } = error as { code?: unknown; name: string; message: string };
      const kind = error instanceof HostError ? undefined : kinds[typeof code === "string" ? code : name];
      throw kind ? new HostError(kind, kind === "denied" ? message : undefined) : error;
    }
  };
}

/** What `call` returns, or nothing if its path is not there. */
export function unlessAbsent<T>(call: Promise<T>): Promise<T | undefined> {
  return call.catch((error: unknown) => {
    if (error instanceof HostError && error.kind === "notFound") return undefined;
    throw error;
  });
}
