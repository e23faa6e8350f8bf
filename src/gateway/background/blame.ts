// A thread in a loop cannot measure its own memory, so it is judged by what the process gains while it is silent.

/** For what the rest of the process gains meanwhile, such as a thread that will yet own up to its leak. */
const SLACK_MIB = 128;
/** A thread that has only missed a beat or two will yet measure itself. */
const SILENT_LOOKS_TO_BLAME = 3;

export interface Suspect {
  readonly silentLooks: number;
  readonly gainedMiB: number;
  /** By the look before. A thread that began to hoard since then does not seem silent yet. */
  readonly earlierGainMiB: number;
}

/** Of several that the gain can be laid to, the last to fall silent: the others did no harm until then. */
export function findHoarder<Thread extends Suspect>(threads: readonly Thread[], heapMiB: number): Thread | undefined {
  const suspects = threads.filter(({ silentLooks, gainedMiB }) => silentLooks > 0 && gainedMiB > heapMiB);
  const [newest] = suspects.sort((a, b) => a.silentLooks - b.silentLooks);
  const isPlain = newest && newest.silentLooks >= SILENT_LOOKS_TO_BLAME && newest.gainedMiB > heapMiB + SLACK_MIB;
  return isPlain && newest.earlierGainMiB > heapMiB ? newest : undefined;
}
