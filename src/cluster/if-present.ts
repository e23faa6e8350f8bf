import { isApiError } from "../kube/api-error.ts";

/** `undefined` where the call is answered with 404. */
export function ifPresent<T>(call: Promise<T>): Promise<T | undefined> {
  return call.catch((error: unknown) => {
    if (isApiError(error, 404)) return undefined;
    throw error;
  });
}
