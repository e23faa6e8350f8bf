import { resolve } from "node:path";
import type { Logger } from "../base/log.ts";
import { equalJson } from "../kube/json.ts";
import type { Config } from "../plan/config/schema.ts";
import type { Counts } from "../recording/channel.ts";
import { Recorder } from "../recording/recorder.ts";
import type { Crew } from "./pool/crew.ts";

const MIB = 2 ** 20;

/** Keeps a recorder running as the config in force asks. */
export class Recording {
  #settings: Config["recording"] | undefined;
  #recorder: Recorder | undefined;

  constructor(
    private readonly crew: Crew,
    private readonly configFolder: string,
    private readonly counts: Counts,
    private readonly log: Logger,
  ) {}

  follow({ recording, logLevel }: Config): void {
    if (equalJson(recording, this.#settings)) return;
    const { directory, sampleRatio, maxMiB, maxQueuedMiB } = (this.#settings = recording);
    const old = this.#recorder;
    const options = directory !== undefined &&
      sampleRatio > 0 && {
        directory: resolve(this.configFolder, directory),
        sampleRatio,
        maxBytes: maxMiB * MIB,
        maxQueuedBytes: maxQueuedMiB * MIB,
        counts: this.counts.buffer,
        logLevel,
      };
    this.#recorder = options ? new Recorder(options, this.log) : undefined;
    this.crew.record(this.#recorder);
    void old?.close();
  }

  /** The workers must still be running. */
  async close(): Promise<void> {
    await this.#recorder?.close();
  }
}
