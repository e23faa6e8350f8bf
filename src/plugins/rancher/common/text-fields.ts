import { expectShape, shape, type AdmissionRequest } from "../../../sdk/index.ts";
import { check, onlyDropsFinalizers } from "./review.ts";

/** A validator of top-level strings. An absent or null field passes, and an empty one is checked. */
export function textFieldValidator(faults: Readonly<Record<string, (text: string) => string | undefined>>) {
  const fields = Object.entries(faults);
  const form = shape.object(Object.fromEntries(fields.map(([field]) => [field, shape.string])));
  return (request: AdmissionRequest): void => {
    if (onlyDropsFinalizers(request)) return;
    const object = expectShape(form, request.object);
    for (const [field, faultOf] of fields) {
      const text = object[field];
      if (text != null) check(field, faultOf(text));
    }
  };
}
