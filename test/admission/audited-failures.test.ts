import { expect, test } from "vitest";
import { failuresText } from "../../src/admission/audited-failures.ts";
import { encodeResponse } from "../../src/admission/response.ts";

test.each([undefined, { other: "é" }])("an answer holds audited failures as JSON, beside %j", (auditAnnotations) => {
  const about = { policy: 'a"b', expressionIndex: 1 };
  const auditedFailures = ["plain", '"},{\\', "a\nb\u007f", "é😀\ud800", ""].map((message) => ({ message, about }));
  const text = encodeResponse("admission.k8s.io/v1", "1", { allowed: true, auditAnnotations, auditedFailures });
  expect(Buffer.byteLength(text)).toBe(text.length);
  expect(JSON.parse(text).response.auditAnnotations).toEqual({
    ...auditAnnotations,
    validation_failure: failuresText(auditedFailures),
  });
});
