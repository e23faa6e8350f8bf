export interface Axis {
  readonly label: string;
  readonly log?: boolean;
}

const MAX_LINEAR_STEPS = 7;
const range = (first: number, last: number) => Array.from({ length: last - first + 1 }, (_, at) => first + at);

function linearTicks(max: number): number[] {
  const unit = 10 ** Math.floor(Math.log10(max / MAX_LINEAR_STEPS));
  const step = unit * ([1, 2, 5].find((factor) => unit * factor * MAX_LINEAR_STEPS >= max) ?? 10);
  return range(0, Math.ceil(max / step)).map((at) => at * step);
}

function logTicks(min: number, max: number): number[] {
  const factors = max / min > 1000 ? [1] : [1, 2, 5];
  const decades = range(Math.floor(Math.log10(min)) - 1, Math.ceil(Math.log10(max)) + 1);
  const ticks = decades.flatMap((decade) => factors.map((factor) => factor * 10 ** decade));
  return ticks.slice(
    ticks.findLastIndex((tick) => tick <= min),
    ticks.findIndex((tick) => tick > max) + 1,
  );
}

/** Maps values to the pixels between `from` and `to`, with round ticks that enclose them. A linear axis starts at 0. */
export function scaleOf({ log }: Axis, values: readonly number[], from: number, to: number) {
  const max = Math.max(0, ...values) || 1;
  const ticks = log ? logTicks(Math.min(max, ...values), max) : linearTicks(max);
  const warp = log ? Math.log : (value: number) => value;
  const [low, high] = [warp(ticks[0]!), warp(ticks.at(-1)!)];
  const place = (value: number) => Math.round((from + ((warp(value) - low) / (high - low)) * (to - from)) * 10) / 10;
  return { place, ticks: ticks.map((tick) => ({ at: place(tick), label: tick.toLocaleString("en-US") })) };
}
