// Keeps a PolicyReport for each stored object that a policy judges.
import { LRUCache } from "lru-cache";
import { pause } from "../../base/retry.ts";
import type { Engine } from "../../engine/engine.ts";
import { groupOf, type StoredObject } from "../../kube/objects.ts";
import { groupKind } from "../../kube/state-kinds.ts";
import { JobQueue } from "../jobs/job-queue.ts";
import type { Guarding, Job, JobSettings, Site, Standing } from "../jobs/job.ts";
import { Pace } from "../jobs/pace.ts";
import { ServedKinds } from "../jobs/served-kinds.ts";
import { keepSupplying, supplyDefinitions } from "../supply.ts";
import { keyOf, textOf } from "../wakes.ts";
import { REPORT_DEFINITIONS } from "./definitions.ts";
import { judgeStored } from "./judge.ts";
import { KeptReports, type Subject } from "./kept-reports.ts";
import { ScannedKind } from "./scanned-kind.ts";
import { judgesOf, REPORTS, scannedRules } from "./scanned.ts";

const LOOK_MS = 100;
const READ_MS = 10;
/** A sweep reads on only while so few keys wait, so that no more than a few pages are ever held. */
const MAX_WAITING = 100;
const MAX_HELD = 500;

const queueKeyOf = (subject: Subject) => `${groupKind(subject)} ${textOf(subject)}`;

export class Reports implements Job {
  /** By group and kind. */
  readonly #kinds = new Map<string, ScannedKind>();
  /** What a sweep has read, until its turn. */
  readonly #held = new LRUCache<string, StoredObject>({ max: MAX_HELD });
  readonly #served: ServedKinds;
  readonly #kept: KeptReports;
  readonly #queue: JobQueue;
  readonly #reading: Pace;
  readonly #judging: Pace;
  #engine: Engine | undefined;

  constructor(
    private readonly site: Site,
    private readonly guarding: Guarding,
  ) {
    [this.#reading, this.#judging] = [new Pace(site.signal), new Pace(site.signal)];
    this.#queue = new JobQueue(site, REPORTS, 4, (key) => this.#work(key));
    this.#served = new ServedKinds(site, () => this.#arrange());
    const sweepAll = () => this.#kinds.forEach((kind) => kind.sweepNow());
    this.#kept = new KeptReports(site, sweepAll, (subject) => this.#queue.add(queueKeyOf(subject)));
    const supply = () => supplyDefinitions(site.client, REPORT_DEFINITIONS);
    void keepSupplying("the CRDs of reports", supply, site.log, site.signal);
    void this.#sweepInTurn();
  }

  follow(engine: Engine, { maxWritesPerSecond }: JobSettings): void {
    this.#engine = engine;
    this.#kept.maxWritesPerSecond = maxWritesPerSecond;
    this.#served.want(engine.links.flatMap(scannedRules));
    this.#arrange();
  }

  standings(): Standing[] {
    const troubled = [this.#kept, this.#served, ...this.#kinds.values(), this.#queue].find((it) => it.trouble);
    return [{ name: REPORTS, depth: this.#queue.depth, trouble: troubled?.trouble }];
  }

  close(): Promise<void> {
    this.#kinds.forEach((kind) => kind.close());
    return this.#queue.close();
  }

  #arrange(): void {
    const unwanted = new Map(this.#kinds);
    for (const served of this.#served.all) {
      const [id, judges] = [groupKind(served), judgesOf(served, this.#engine?.links ?? [])];
      if (judges.size === 0) continue;
      let kind = this.#kinds.get(id);
      if (kind?.served.apiVersion === served.apiVersion) unwanted.delete(id);
      else this.#kinds.set(id, (kind = new ScannedKind(this.site, served, (key) => this.#queue.add(`${id} ${key}`))));
      kind.follow(judges);
    }
    for (const [id, kind] of unwanted) {
      kind.close();
      if (this.#kinds.get(id) === kind) this.#kinds.delete(id);
    }
    this.#dropOrphans();
  }

  /** Reports whose object went unseen, or whose kind no policy judges any more. */
  #dropOrphans(): void {
    for (const [id, subjects] of this.#kept.subjects()) {
      const kind = this.#kinds.get(id);
      for (const subject of subjects)
        if (!kind || kind.lacks(textOf(subject))) this.#queue.addRoutine(queueKeyOf(subject));
    }
  }

  async #sweepInTurn(): Promise<void> {
    const { signal } = this.site;
    while (!signal.aborted) {
      for (const kind of this.#kinds.values())
        if (kind.isDue && this.#kept.isReadyFor(kind.served.namespaced)) {
          await kind.sweep((page) => this.#take(kind, page));
          this.#dropOrphans();
        }
      await pause(LOOK_MS, signal);
    }
  }

  async #take({ served }: ScannedKind, page: readonly StoredObject[]): Promise<void> {
    for (const object of page) {
      const key = queueKeyOf({ ...served, ...object.metadata });
      this.#held.set(key, object);
      this.#queue.addRoutine(key);
    }
    while (this.#queue.depth > MAX_WAITING) await pause(LOOK_MS);
    this.site.signal.throwIfAborted();
  }

  async #work(key: string): Promise<void> {
    const [id, place] = [key.slice(0, key.indexOf(" ")), key.slice(key.indexOf(" ") + 1)];
    const { name, namespace } = keyOf(place);
    const [kind, engine, held] = [this.#kinds.get(id), this.#engine, this.#held.get(key)];
    this.#held.delete(key);
    const group = groupOf(id);
    if (!engine || !this.#kept.isReadyFor(Boolean(namespace)) || !this.#served.knows(group)) return;
    const subject = { apiVersion: `${group}/`, kind: id.slice(id.lastIndexOf("/") + 1), name, namespace };
    if (!kind || kind.lacks(place) || this.#isOwn(id, subject)) return this.#kept.keep(subject, []);

    const read = async (apiVersion: string) => {
      if (held?.apiVersion === apiVersion && kind.isCurrent(held)) return held;
      await this.#reading.turn(READ_MS);
      return this.site.source.get({ ...kind.served, apiVersion }, name, namespace);
    };
    const findings = [];
    let uid: string | undefined;
    for (const [apiVersion, judges] of kind.judges) {
      const object = await read(apiVersion);
      if (!object || object.metadata.deletionTimestamp) continue;
      uid = object.metadata.uid;
      const occasion = { engine, served: { ...kind.served, apiVersion }, object, judges };
      const judge = () => (this.site.reader.catchUp(), this.guarding((secrecy) => judgeStored(occasion, secrecy)));
      findings.push(...(await this.#judging.metered(judge)));
    }
    return this.#kept.keep({ ...subject, apiVersion: kind.served.apiVersion, uid }, findings);
  }

  #isOwn(id: string, { name, namespace }: Subject): boolean {
    const { ownNamespace } = this.site.home;
    return ownNamespace !== undefined && (id === "/Namespace" ? name : namespace) === ownNamespace;
  }
}
