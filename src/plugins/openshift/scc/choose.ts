// Finds the first SCC that the pod's subjects may use and that the pod fits.
import type { AdmissionRequest } from "../../../sdk/index.ts";
import { containersOf } from "../../../sdk/kube.ts";
import { andThen } from "../and-then.ts";
import { mayApply, type Editable, type Edits } from "./edits.ts";
import { Faults } from "./faults.ts";
import { fitPod } from "./fit-pod.ts";
import { firstGranted, subjectsOf, type Subject } from "./grants.ts";
import { annotationOf, REQUIRED_SCC, type Placed, type Pod } from "./pod.ts";
import { candidates, policiesOf, type SccContext } from "./policies.ts";
import type { Policy } from "./policy.ts";

export interface Question {
  readonly pod: Pod;
  readonly editable: Editable;
  /** The name of an SCC to try before the others. It gets no other favour. */
  readonly hint?: string;
}

export interface Choice {
  readonly policy: Policy;
  readonly subject: Subject;
  readonly edits: Edits;
}

export interface Search {
  readonly pod: Pod;
  readonly editable: Editable;
  readonly containers: readonly Placed[];
  readonly subjects: readonly Subject[];
  /** The policies passed over as no subject may use them. */
  readonly denied: Policy[];
  /** The policies passed over as the pod does not fit them. */
  readonly tooRestrictive: Policy[];
  /** `undefined` once the search is over means that the pod is refused. */
  choice: Choice | undefined;
}

/** The edits under which the pod fits the policy, if there are any that may be made. */
export function editsToFit({ pod, containers, editable }: Search, policy: Policy): Edits | undefined {
  const faults = new Faults();
  const edits = fitPod(policy, pod, containers, faults);
  return !faults.found && mayApply(edits, editable) ? edits : undefined;
}

function attempt(search: Search, policy: Policy, subject: Subject | undefined): void {
  const edits = subject && editsToFit(search, policy);
  if (subject && edits) search.choice = { policy, subject, edits };
  else (subject ? search.tooRestrictive : search.denied).push(policy);
}

function tryInOrder(search: Search, policies: readonly Policy[]): Search | Promise<Search> {
  let tried = 0;
  for (const policy of policies) {
    if (search.choice) break;
    tried++;
    const subject = firstGranted(search.subjects, policy);
    if (subject instanceof Promise) {
      return subject.then((answer) => {
        attempt(search, policy, answer);
        return tryInOrder(search, policies.slice(tried));
      });
    }
    attempt(search, policy, subject);
  }
  return search;
}

function hintFirst(policies: readonly Policy[], hint: string | undefined): readonly Policy[] {
  const hinted = hint ? policies.find(({ name }) => name === hint) : undefined;
  return hinted ? [hinted, ...policies.filter((policy) => policy !== hinted)] : policies;
}

/** Leaves the pod as it is. Throws a `Refusal` if the SCCs or the namespace are in no state to judge it. */
export function searchSccs(
  { namespace = "", userInfo }: AdmissionRequest,
  context: SccContext,
  { pod, editable, hint }: Question,
): Search | Promise<Search> {
  return andThen(policiesOf(context, namespace), (policies) => {
    const search: Search = {
      pod,
      editable,
      containers: containersOf(pod.spec),
      subjects: subjectsOf(context, pod, namespace, userInfo),
      denied: [],
      tooRestrictive: [],
      choice: undefined,
    };
    return tryInOrder(search, hintFirst(candidates(context, policies, annotationOf(pod, REQUIRED_SCC)), hint));
  });
}
