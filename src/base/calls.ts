// Calls between threads.
import { MessagePort } from "node:worker_threads";
import { createBirpc, type BirpcReturn } from "birpc";
import { messageOf } from "./errors.ts";

/** The other thread's functions. Each returns a promise, and `.asEvent(…)` sends a call that needs no answer. */
export type Remote<Theirs extends object> = BirpcReturn<Theirs, object>;

interface Message {
  /** A call's arguments. */
  a?: unknown[];
  /** An answer's error. */
  e?: unknown;
}

/** A structured clone drops an error's name and its own fields, such as an API status code. */
const flatten = (error: unknown) =>
  error instanceof Error
    ? Object.assign({ name: error.name, message: error.message }, error)
    : { message: messageOf(error) };

/** Serves `own` on the port. An argument that is a port is transferred. Once the port closes, open calls reject. */
export function connectCalls<Theirs extends object, Own extends object = object>(
  port: MessagePort,
  own: Own,
): Remote<Theirs> {
  const remote = createBirpc<Theirs, object>(own, {
    post: (message: Message) =>
      port.postMessage(
        message,
        message.a?.filter((it) => it instanceof MessagePort),
      ),
    on: (receive) => void port.on("message", receive),
    serialize: (message: Message) => (message.e ? { ...message, e: flatten(message.e) } : message),
    deserialize: (message: Message) => (message.e ? { ...message, e: Object.assign(new Error(), message.e) } : message),
    bind: "functions",
    timeout: -1,
  });
  port.once("close", () => remote.$close(new Error("the other thread has ended")));
  return remote;
}
