import { stat } from "node:fs/promises";

/** File systems keep coarse times, so a second write may leave those of a recent one. */
const RECENT_MS = 2500;

/** Equal stamps mean that the file is unchanged, at a quarter of the calls that reading takes. `undefined` tells nothing. */
export function stampOf(path: string): Promise<string | undefined> {
  return stat(path).then(
    ({ dev, ino, size, ctimeMs }) =>
      Date.now() - ctimeMs < RECENT_MS ? undefined : `${dev} ${ino} ${size} ${ctimeMs}`,
    (error: NodeJS.ErrnoException) => error.code,
  );
}
