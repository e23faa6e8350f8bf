/** The user's own input is at fault: the message is all that they need, so it is shown without a stack. */
export class InputError extends Error {
  override name = "InputError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
