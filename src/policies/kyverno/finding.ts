/** What a policy makes of one object, in the words of Kyverno's reports. */
export interface Finding {
  readonly result: "pass" | "fail" | "error" | "skip";
  readonly message: string;
  readonly annotations?: readonly (readonly [key: string, value: string])[];
  /** The names of the exceptions that decided it. */
  readonly exceptions?: readonly string[];
}

export const PASSED: Finding = { result: "pass", message: "" };

export const skipped = (message: string): Finding => ({ result: "skip", message });

export const erred = (message: string): Finding => ({ result: "error", message });
