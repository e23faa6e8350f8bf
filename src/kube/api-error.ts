/** The API server answered with a failure. */
export class ApiError extends Error {
  override name = "ApiError";

  constructor(
    message: string,
    /** The HTTP status, such as 404 or 409. */
    readonly code: number,
    /** The Status's reason, such as `AlreadyExists` or `Conflict`. Empty where the answer was no Status. */
    readonly reason = "",
    readonly retryAfterSeconds?: number,
    /** With a 410 to a list: the token that goes on from the same place. */
    readonly continueToken?: string,
  ) {
    super(message);
  }
}

/** Goes by name, as a user's plugin may hold another copy of the class. */
export function isApiError(error: unknown, code?: number): error is ApiError {
  return (
    error instanceof Error && error.name === "ApiError" && (code === undefined || (error as ApiError).code === code)
  );
}
