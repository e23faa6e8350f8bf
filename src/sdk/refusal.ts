import type { Shape } from "../kube/shape.ts";

/** Thrown in a hook, it ends the hook and refuses the request with this message. */
export class Refusal extends Error {
  override name = "Refusal";

  constructor(
    message: string,
    readonly code = 403,
  ) {
    super(message);
  }
}

/** Goes by name, as a user's plugin may hold another copy of the class. */
export function isRefusal(error: unknown): error is Refusal {
  return error instanceof Error && error.name === "Refusal";
}

/** Returns the value itself, typed, or refuses the request and names the field of the wrong type. */
export function expectShape<T>(shape: Shape<T>, value: unknown, label = "object", code = 400): T {
  const fault = shape(value);
  if (fault) throw new Refusal(`${label}${fault.path} must be ${fault.expected}`, code);
  return value as T;
}
