// Each operator takes any two outcomes, and tries the commonest types first.
import { spend } from "../budget.ts";
import { BYTES, DURATION, TIMESTAMP, UINT } from "../types.ts";
import { spendOnText } from "../values/text.ts";
import { duration, timestamp } from "../values/time.ts";
import * as values from "../values/value.ts";
import type { Outcome } from "../values/value.ts";

const { box, Boxed, CelError, double, doubleIn, holds, int, INT_OVERFLOW, isInt, isList, noOverload, uint } = values;
const isSmall = (value: unknown): value is number => Number.isSafeInteger(value);

const BY_ZERO = new CelError("division by zero");
const STEPS_FOR_BIGINTS = 8;
const LEAST_INT = -(2n ** 63n);

type OnWholes = (left: bigint, right: bigint) => bigint | values.CelError;

function onNumbers(
  left: Outcome,
  right: Outcome,
  onWholes: OnWholes,
  onDoubles?: (a: number, b: number) => number,
): Outcome | undefined {
  spend(STEPS_FOR_BIGINTS);
  if (isInt(left) && isInt(right)) {
    const result = onWholes(BigInt(left), BigInt(right));
    return typeof result === "bigint" ? int(result) : result;
  }
  if (holds(UINT, left) && holds(UINT, right)) {
    const result = onWholes(left.celValue, right.celValue);
    return typeof result === "bigint" ? uint(result) : result;
  }
  const a = doubleIn(left);
  const b = doubleIn(right);
  return onDoubles && a !== undefined && b !== undefined ? double(onDoubles(a, b)) : undefined;
}

function shift(time: Outcome, span: Outcome, sign: bigint): Outcome | undefined {
  if (!holds(DURATION, span)) return undefined;
  const nanos = span.celValue * sign;
  if (holds(DURATION, time)) return box(DURATION, duration(time.celValue + nanos));
  return holds(TIMESTAMP, time)
    ? box(TIMESTAMP, timestamp(time.celValue.nanos + nanos, time.celValue.offset))
    : undefined;
}

export function add(left: Outcome, right: Outcome): Outcome {
  if (typeof left === "string" && typeof right === "string") {
    spendOnText(left.length + right.length);
    return left + right;
  }
  if (isSmall(left) && isSmall(right) && isSmall(left + right)) return left + right;
  if (isList(left) && isList(right)) {
    if (right.length === 0) return left;
    spend(left.length + right.length);
    return left.concat(right);
  }
  if (holds(BYTES, left) && holds(BYTES, right)) {
    spendOnText(left.celValue.length + right.celValue.length);
    return new Boxed(BYTES, Buffer.concat([left.celValue, right.celValue]));
  }
  const sum = onNumbers(
    left,
    right,
    (a, b) => a + b,
    (a, b) => a + b,
  );
  return sum ?? shift(left, right, 1n) ?? shift(right, left, 1n) ?? noOverload("+", left, right);
}

export function subtract(left: Outcome, right: Outcome): Outcome {
  if (isSmall(left) && isSmall(right) && isSmall(left - right)) return left - right;
  if (holds(TIMESTAMP, left) && holds(TIMESTAMP, right)) {
    return box(DURATION, duration(left.celValue.nanos - right.celValue.nanos));
  }
  const difference = onNumbers(
    left,
    right,
    (a, b) => a - b,
    (a, b) => a - b,
  );
  return difference ?? shift(left, right, -1n) ?? noOverload("-", left, right);
}

export function multiply(left: Outcome, right: Outcome): Outcome {
  // Adding 0 turns -0 into 0.
  if (isSmall(left) && isSmall(right) && isSmall(left * right)) return left * right + 0;
  return (
    onNumbers(
      left,
      right,
      (a, b) => a * b,
      (a, b) => a * b,
    ) ?? noOverload("*", left, right)
  );
}

export function divide(left: Outcome, right: Outcome): Outcome {
  if (isSmall(left) && isSmall(right) && right !== 0) return (left - (left % right)) / right + 0;
  return (
    onNumbers(
      left,
      right,
      (a, b) => (b === 0n ? BY_ZERO : a / b),
      (a, b) => a / b,
    ) ?? noOverload("/", left, right)
  );
}

export function remainder(left: Outcome, right: Outcome): Outcome {
  if (isSmall(left) && isSmall(right) && right !== 0) return (left % right) + 0;
  if (left === LEAST_INT && right === -1) return INT_OVERFLOW;
  return onNumbers(left, right, (a, b) => (b === 0n ? BY_ZERO : a % b)) ?? noOverload("%", left, right);
}

export function negate(operand: Outcome): Outcome {
  if (isInt(operand)) return subtract(0, operand);
  if (holds(DURATION, operand)) return box(DURATION, duration(-operand.celValue));
  const number = doubleIn(operand);
  if (number !== undefined) return double(-number);
  // The API server negates a bool whose type it learns only now.
  return typeof operand === "boolean" ? !operand : noOverload("-", operand);
}
