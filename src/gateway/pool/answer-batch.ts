/** Slot, generation, outcome's position, status and body in ASCII, for each answer: a flat list is the cheapest to clone. */
export type AnswerBatch = (number | string)[];
export const ANSWER_FIELDS = 5;

/** In place of an outcome: the review needs a policy that runs apart. The status is then that policy's seat. */
export const HANDED_BACK = -1;
/** In place of an outcome: an admission to send if the policies on trial, which are all that is left, do not end. */
export const FALLBACK = -2;
/** In place of an outcome: the body is the JSON of lines for the decision log. */
export const DECISIONS = -3;
