// The reports in the cluster that this job wrote. Those of Kyverno and of `sluice audit` have other names and labels.
import { createHash } from "node:crypto";
import { isApiError } from "../../kube/api-error.ts";
import { objectsAt } from "../../kube/defaults/fields.ts";
import { stringifyJson } from "../../kube/json.ts";
import type { StoredObject } from "../../kube/objects.ts";
import { groupKind } from "../../kube/state-kinds.ts";
import { FollowedKind } from "../jobs/followed-kind.ts";
import { isNamespaceGoing } from "../jobs/job-queue.ts";
import type { Site } from "../jobs/job.ts";
import { Pace } from "../jobs/pace.ts";
import { textOf } from "../wakes.ts";
import {
  policyReportOf,
  REPORT_KINDS,
  REPORT_LABELS,
  reportNameOf,
  type Finding,
  type Scope,
} from "./policy-report.ts";

const LABELS = { ...REPORT_LABELS, "app.kubernetes.io/component": "background-scan" };
const RESULT_FIELDS = ["source", "policy", "result", "message", "category", "severity", "scored"];

/** What tells one report's object from another's. */
export type Subject = Omit<Scope, "uid">;

interface Kept {
  readonly resourceVersion: string;
  readonly subject: Subject;
  readonly digest: string;
}

const placeOf = (subject: Subject) => ({ name: `${reportNameOf(subject)}-scan`, namespace: subject.namespace });

const sorted = (map: unknown) => Object.entries(map ?? {}).sort(([left], [right]) => (left < right ? -1 : 1));

/** Of all that it says but the time. */
function digestOf(report: StoredObject): string {
  const results = objectsAt(report, "results").map((it) => [
    RESULT_FIELDS.map((key) => it[key]),
    sorted(it.properties),
  ]);
  const said = [(report.scope as Scope).uid, sorted(report.summary), results];
  return createHash("sha256").update(stringifyJson(said)).digest("base64").slice(0, 22);
}

function factsOf(report: StoredObject): Kept | undefined {
  const { apiVersion, kind, name, namespace } = (report.scope ?? {}) as Scope;
  const subject = { apiVersion: String(apiVersion), kind, name, namespace };
  if (textOf(placeOf(subject)) !== textOf(report.metadata)) return undefined;
  return { resourceVersion: report.metadata.resourceVersion ?? "", subject, digest: digestOf(report) };
}

export class KeptReports {
  maxWritesPerSecond = 1;
  /** Cluster-wide ones first. */
  readonly #followed: FollowedKind<Kept>[];
  /** The digests of the writes under way. */
  readonly #writing = new Map<string, string | undefined>();
  readonly #pace: Pace;

  /** `onEdit`: someone else has changed or removed the report on this object. */
  constructor(
    private readonly site: Site,
    onReady: () => void,
    onEdit: (subject: Subject) => void,
  ) {
    this.#pace = new Pace(site.signal);
    const onChange = (key: string, now?: Kept, before?: Kept) => {
      const expected = this.#writing.has(key) ? this.#writing.get(key) : before?.digest;
      if (now?.digest !== expected) onEdit(((now ?? before) as Kept).subject);
    };
    const following = { factsOf, isWhole: true, onChange, onReady };
    const selector = { matchLabels: LABELS };
    this.#followed = REPORT_KINDS.map((kind) => new FollowedKind(site.source, { ...kind, selector }, following));
  }

  get trouble(): string | undefined {
    return this.#followed.findLast(({ trouble }) => trouble)?.trouble;
  }

  isReadyFor(isNamespaced: boolean): boolean {
    return this.#of(isNamespaced).isReady;
  }

  /** By group and kind, the objects that have a report. */
  subjects(): Map<string, Subject[]> {
    const subjects = new Map<string, Subject[]>();
    for (const { subject } of this.#followed.flatMap(({ objects }) => [...objects.values()])) {
      const alike = subjects.get(groupKind(subject)) ?? [];
      subjects.set(groupKind(subject), alike);
      alike.push(subject);
    }
    return subjects;
  }

  /** Writes only if the report would say something else. With no findings there is no report. */
  async keep(scope: Scope, findings: readonly Finding[]): Promise<void> {
    const [followed, place] = [this.#of(Boolean(scope.namespace)), placeOf(scope)];
    const key = textOf(place);
    const report = findings.length > 0 ? reportOf(scope, findings) : undefined;
    const digest = report && digestOf(report);
    if (followed.objects.get(key)?.digest === digest) return;
    await this.#pace.turn(1000 / this.maxWritesPerSecond);
    this.#writing.set(key, digest);
    try {
      if (report) return await this.#write(followed, report, followed.objects.get(key));
      await this.site.source.write(followed.kind, { verb: "delete", ...place });
      followed.objects.delete(key);
    } catch (error) {
      if (isApiError(error, 404)) followed.objects.delete(key);
      if (!isNamespaceGoing(error)) throw error;
    } finally {
      this.#writing.delete(key);
    }
  }

  #of(isNamespaced: boolean): FollowedKind<Kept> {
    return this.#followed[Number(isNamespaced)] as FollowedKind<Kept>;
  }

  /** A create fails on a report that is not ours, and an update on one that has changed unseen. */
  async #write(followed: FollowedKind<Kept>, report: StoredObject, kept: Kept | undefined): Promise<void> {
    const object = { ...report, metadata: { ...report.metadata, resourceVersion: kept?.resourceVersion } };
    const { metadata } = (await this.site.source.write(followed.kind, {
      verb: kept ? "update" : "create",
      object,
    })) as StoredObject;
    // As it was sent, so that a server which drops a field cannot cause write after write.
    followed.note({ ...report, metadata });
  }
}

function reportOf(scope: Scope, findings: readonly Finding[]): StoredObject {
  const { metadata, results, ...report } = policyReportOf(scope, findings);
  const timestamp = { seconds: Math.floor(Date.now() / 1000), nanos: 0 };
  return {
    ...report,
    metadata: { ...placeOf(scope), labels: LABELS, ownerReferences: metadata.ownerReferences || undefined },
    results: results.map((it) => ({ ...it, timestamp })),
  };
}
