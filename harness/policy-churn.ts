// Creates, changes and deletes ValidatingPolicies under steady writes, and holds each write's answer to what they say.
import { setTimeout as sleep } from "node:timers/promises";
import type { LocalCluster } from "./cluster.ts";

const POLICIES = "/apis/policies.kyverno.io/v1/validatingpolicies";
const CONFIG_MAPS = "/api/v1/namespaces/shop/configmaps";
const [WRITERS, WRITER_PAUSE_MS] = [4, 40];
/** Writes aim at the policies that changed within this time, where a wrong verdict is most likely. */
const RECENT_MS = 4000;

/** Every other one selects by a label, and so asks for a webhook of its own. */
function policyOf(name: string, word: string, isSelecting: boolean) {
  const resourceRules = [{ apiGroups: [""], apiVersions: ["v1"], resources: ["configmaps"], operations: ["CREATE"] }];
  const condition = { name: "own", expression: `object.metadata.?labels.rule.orValue('') == '${name}'` };
  const spec = {
    matchConstraints: { resourceRules, ...(isSelecting && { objectSelector: { matchLabels: { rule: name } } }) },
    matchConditions: isSelecting ? [] : [condition],
    validations: [{ expression: `object.data.word == '${word}'`, message: "that is not the word" }],
  };
  return { apiVersion: "policies.kyverno.io/v1", kind: "ValidatingPolicy", metadata: { name }, spec };
}

interface State {
  /** The one that the policy admits. Without a policy, any is. */
  readonly word: string | undefined;
  /** When its change was answered. Absent until then. */
  storedMs?: number;
}

export interface Write {
  /** Since its policy changed. Absent if that happened during the write. */
  readonly ageMs: number | undefined;
  readonly isRight: boolean;
  /** An answer that is no verdict. */
  readonly failure: string | undefined;
}

export class PolicyChurn {
  readonly writes: Write[] = [];
  readonly #states = new Map<string, State>();
  readonly #writers: Promise<void>[];
  #isWriting = true;
  #turn = 0;

  /** The cluster needs the CRDs, and the namespace `shop`. */
  constructor(private readonly cluster: LocalCluster) {
    this.#writers = Array.from({ length: WRITERS }, () => this.#writeSteadily());
  }

  /** Gives each of so many policies this word, or deletes it. */
  async set(count: number, word: string | undefined, perSecond: number): Promise<void> {
    const startedMs = performance.now();
    for (let at = 0; at < count; at++) {
      const [name, state]: [string, State] = [`rule-${at}`, { word }];
      const exists = this.#states.get(name)?.word !== undefined;
      const body = word === undefined ? undefined : policyOf(name, word, at % 2 === 0);
      this.#states.set(name, state);
      const method = !body ? "DELETE" : exists ? "PATCH" : "POST";
      const { status, body: answer } = await this.cluster.request(
        method,
        exists ? `${POLICIES}/${name}` : POLICIES,
        body,
      );
      if (status >= 300) throw new Error(`${method} of ${name} failed: ${JSON.stringify(answer)}`);
      state.storedMs = performance.now();
      await sleep(Math.max(0, startedMs + ((at + 1) * 1000) / perSecond - performance.now()));
    }
  }

  async stop(): Promise<void> {
    this.#isWriting = false;
    await Promise.all(this.#writers);
  }

  async #writeSteadily(): Promise<void> {
    while (this.#isWriting) {
      await sleep(WRITER_PAUSE_MS);
      const turn = this.#turn++;
      const all = [...this.#states];
      const recent = all.filter(([, { storedMs = 0 }]) => performance.now() - storedMs < RECENT_MS);
      const among = turn % 3 === 0 || recent.length === 0 ? all : recent;
      const [rule, state] = among[(turn * 7919) % among.length] ?? [];
      if (rule && state) this.writes.push(await this.#write(turn, rule, state));
    }
  }

  async #write(turn: number, rule: string, state: State): Promise<Write> {
    const word = (turn % 2 === 0 && state.word) || "another";
    const object = { metadata: { name: `write-${turn}`, labels: { rule } }, data: { word } };
    const ageMs = state.storedMs && performance.now() - state.storedMs;
    const { status, body } = await this.cluster.request<{ message?: string }>("POST", CONFIG_MAPS, object);
    const isRefused = body.message?.endsWith("that is not the word") ?? false;
    const write = {
      ageMs: this.#states.get(rule) === state ? ageMs : undefined,
      isRight: isRefused === (word !== (state.word ?? word)),
      failure: status === 201 || isRefused ? undefined : `${status} ${body.message}`,
    };
    if (status === 201) await this.cluster.request("DELETE", `${CONFIG_MAPS}/write-${turn}`);
    return write;
  }
}
