// Calls the chain as the API server calls the webhooks that `serve` registers.
import { groupHooks, type HookGroup } from "../../admission/hooks.ts";
import type { Policy } from "../../admission/policy.ts";
import { ruleMatches } from "../../admission/rules.ts";
import { ruleSelects, selectsNamespaceOf } from "../../admission/selecting.ts";
import { skipOf } from "../../admission/skipping.ts";
import type { Verdict } from "../../admission/verdict.ts";
import type { Judgement, ReviewOptions } from "../../engine/local.ts";
import { cloneJson, equalJson, parseJson, stringifyJson } from "../../kube/json.ts";
import type { KubeObject } from "../../kube/objects.ts";
import type { Plan } from "../../plan/plan.ts";
import type { AdmissionRequest, Phase } from "../../sdk/request.ts";
import type { OfflineEngine } from "../open-engine.ts";
import type { Tracer } from "../trace.ts";
import type { Definition } from "./definitions.ts";
import { reachesWebhooks } from "./ungated.ts";
import { apiVersionOf, convertedFor, relabelled } from "./versions.ts";

/** What the server does to the object around the mutating webhooks. */
export interface ServerSteps {
  inTree(object: KubeObject): Promise<void>;
  setDefaults(object: KubeObject): void;
}

/** A policy that the cluster would ask, and that cannot be asked here. */
export interface Gap {
  readonly policy: Policy;
  readonly phase: Phase;
  readonly reason: string;
}

/** What is known of the request's resource. */
export interface Resource {
  readonly definition: Definition;
  /** The submitted object as a server converts it, where there is one to ask. */
  readonly storedAs?: (apiVersion: string) => Promise<KubeObject | undefined>;
}

const planned = new WeakMap<Plan, Record<Phase, HookGroup[]>>();

function hooksOf({ plan }: OfflineEngine, phase: Phase): HookGroup[] {
  const { policies } = plan;
  const hooks = planned.get(plan) ?? {
    mutate: groupHooks(policies, "mutate"),
    // A workload's pod is judged and shown by itself, which says more than the warnings on its template.
    validate: groupHooks(policies, "validate").filter(
      ({ isTrial, members }) => !isTrial || members.some(({ owner }) => owner.variant !== "templates"),
    ),
  };
  planned.set(plan, hooks);
  return hooks[phase];
}

export class Webhooks {
  /** One for each call, in order. */
  readonly verdicts: Judgement[] = [];
  readonly gaps: Gap[] = [];

  constructor(
    private readonly engine: OfflineEngine,
    private readonly resource: Resource,
    private readonly options: ReviewOptions,
    private readonly tracer?: Tracer,
  ) {}

  get refusal(): Verdict["refusal"] {
    return this.verdicts.find(({ allowed }) => !allowed)?.refusal;
  }

  /** A refusal ends the request, unless the caller wants to hear every policy. */
  get hasStopped(): boolean {
    return this.refusal !== undefined && !this.options.pastRefusals;
  }

  /** Replaces `request.object`. If a webhook changes it, there is a second round for those that have not seen the result. */
  async mutate(request: AdmissionRequest, server: ServerSteps): Promise<void> {
    const upToDate = new Set<HookGroup>();
    const outdated = new Set<HookGroup>();
    const changed = () => {
      for (const hook of upToDate) outdated.add(hook);
      upToDate.clear();
    };
    const round = async (again: boolean) => {
      for (const hook of hooksOf(this.engine, "mutate")) {
        if (this.hasStopped || (again && !outdated.has(hook))) continue;
        const answer = await this.#call(hook, request, again);
        if (answer?.verdict.patch && answer.object) {
          const object = parseJson(stringifyJson(answer.object)) as KubeObject;
          server.setDefaults(object);
          if (!equalJson(object, request.object)) changed();
          request.object = object;
        }
        if (answer && hook.settings.reinvocationPolicy !== "Never") upToDate.add(hook);
      }
    };

    const submitted = request.object;
    await round(false);
    if (this.hasStopped || !request.object || request.object === submitted) return;
    const mutated = cloneJson(request.object);
    await server.inTree(request.object);
    if (!equalJson(mutated, request.object)) changed();
    await round(true);
  }

  /** Every validating webhook is called, whatever the others say. */
  async validate(request: AdmissionRequest): Promise<void> {
    for (const hook of hooksOf(this.engine, "validate")) await this.#call(hook, request, false);
  }

  /** The request in the version that a webhook gets, or else why it cannot be had. */
  async #convert(request: AdmissionRequest, to: AdmissionRequest["resource"]): Promise<AdmissionRequest | string> {
    const { definition, storedAs } = this.resource;
    if (definition.unreadable) return `its CRD's defaults and versions are not known: ${definition.unreadable}`;
    const wanted = apiVersionOf(to);
    const isOwnKind = request.kind?.group === request.resource.group && !request.subResource;
    const sentAs = [apiVersionOf(request.resource), isOwnKind && request.oldObject?.apiVersion];
    const other = sentAs.find((it) => it && it !== wanted);
    if (!other) return request;
    if (definition.isRelabelled) return relabelled(request, to);
    const object = this.verdicts.some(({ patch }) => patch) ? undefined : await storedAs?.(wanted);
    if (object) return { ...relabelled(request, to), object };
    return `it judges ${wanted}, and only the cluster can convert ${other} to that`;
  }

  async #call(hook: HookGroup, request: AdmissionRequest, again: boolean) {
    const { engine } = this;
    if (!reachesWebhooks(request, engine.ownNamespace)) return undefined;
    engine.catchUp();
    const selected = hook.members.filter(({ rule }) => ruleSelects(rule, request, engine.namespace));
    const resource = selected.some(({ rule }) => ruleMatches(rule, request))
      ? request.resource
      : selected.map(({ rule }) => convertedFor(rule, request, this.resource.definition)).find(Boolean);
    if (!resource) return undefined;
    for (const { owner, rule } of selected) {
      const isUnsure = rule.namespaceSelector && !selectsNamespaceOf(rule.namespaceSelector, request, engine.namespace);
      if (isUnsure && request.namespace && ruleMatches(rule, { ...request, resource }))
        engine.warnOnce(`the state has no Namespace ${request.namespace}, so ${owner.name} is taken to select it`);
    }
    const converted = await this.#convert(request, resource);
    if (typeof converted === "string") {
      const { phase } = hook;
      for (const { owner, rule } of selected) {
        const isExempt = skipOf({ owner, selecting: undefined }, phase, request, engine.namespace);
        if (!isExempt && ruleMatches(rule, { ...request, resource }))
          this.gaps.push({ policy: owner, phase, reason: converted });
      }
      return undefined;
    }
    // As on the wire, which has no `undefined`.
    const sent = parseJson(stringifyJson(converted)) as AdmissionRequest;
    const { timeoutMs = (hook.settings.timeoutSeconds ?? 10) * 1000 } = this.options;
    const verdict = await engine.review(hook.path, sent, {
      substitute: this.tracer?.noting,
      ...this.options,
      timeoutMs,
    });
    this.tracer?.add(verdict.results, again);
    this.verdicts.push(verdict);
    if (converted === request) return { verdict, object: sent.object };
    return {
      verdict,
      object: this.resource.definition.isRelabelled ? relabelled(sent, request.resource).object : null,
    };
  }
}
