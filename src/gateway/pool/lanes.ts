// A lane is a queue with workers of its own. What would hold up other reviews goes to a side lane.

export const MAIN_LANE = 0;
export const LARGE_LANE = 1;
/** For policies that have stalled, leaked or exited. Past four such policies, they share. */
export const APART_LANES: readonly number[] = [2, 3, 4, 5];
export const LANES: readonly number[] = [MAIN_LANE, LARGE_LANE, ...APART_LANES];

/** Such a body takes milliseconds to parse, as long as a hundred usual ones. */
export const LARGE_BYTES = 256 << 10;

export const isApart = (lane: number) => lane > LARGE_LANE;
