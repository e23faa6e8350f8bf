import { isApiError } from "../../../sdk/index.ts";

const ATTEMPTS = 5;

/** Runs a read and a write again if another writer came between them. */
export async function retryOnConflict(readAndWrite: () => Promise<unknown>): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      await readAndWrite();
      return;
    } catch (error) {
      if (!isApiError(error, 409) || attempt === ATTEMPTS) throw error;
    }
  }
}
