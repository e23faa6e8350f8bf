// A MutatingAdmissionPolicy with one of its bindings, as a plugin.
import { Activation } from "../../cel/index.ts";
import { setDefaults } from "../../kube/defaults/defaults.ts";
import { isKubernetesGroup } from "../../kube/known-kinds.ts";
import type { KubeObject, StoredObject } from "../../kube/objects.ts";
import type { Context } from "../../sdk/context.ts";
import type { Plugin } from "../../sdk/plugin.ts";
import { MutationError, UndecodableError } from "../common/errors.ts";
import { readSpec } from "../common/fields.ts";
import { applyMutation, compileMutations, type Mutation } from "../common/mutations.ts";
import { Results, sharedResults, Variables, type Review } from "../common/review.ts";
import { fillDefaults } from "../common/schemas/custom.ts";
import { schemaOf, schemaReads } from "../common/schemas/lookup.ts";
import { settle } from "../common/waiting.ts";
import { Binding, BINDING, inPolicy, POLICY } from "./binding.ts";
import { binding as bindingSpec, mutatingPolicy } from "./specs.ts";

const FORBIDDEN = 403;

/** The next mutation sees the defaults of what this one adds, and variables that are computed anew. */
function mutateOnce(mutation: Mutation, review: Review, params: unknown): void {
  const { request, context, answers } = review;
  const object = request.object as KubeObject;
  const schema = schemaOf(request, context, answers);
  const mayNeedDefaults = applyMutation(mutation, new Activation(new Variables(review, params)), object, schema);
  if (!mayNeedDefaults || !object.metadata) return;
  if (isKubernetesGroup(request.kind.group)) setDefaults(object);
  else fillDefaults(schema, object);
}

export default function mutating(documents: readonly StoredObject[]): Plugin {
  const spec = readSpec(bindingSpec, documents, BINDING);
  const policy = readSpec(mutatingPolicy, documents, POLICY);
  const binding = new Binding(documents, spec, policy);
  const mutations = compileMutations(
    binding.expressions,
    binding.environment("mutations"),
    policy.mutations,
    inPolicy("mutations"),
  );

  /** False once the request is refused. */
  function attempt(index: number, review: Review, params: unknown): boolean {
    try {
      mutateOnce(mutations[index] as Mutation, review, params);
      return true;
    } catch (error) {
      if (!(error instanceof MutationError || error instanceof UndecodableError)) throw error;
      const message = `mutations[${index}] failed: ${error.message}`;
      if (error instanceof MutationError) binding.fail(review.context, message, FORBIDDEN);
      else review.context.deny(binding.signed(message), { code: 500 });
      return error instanceof MutationError && binding.forgives;
    }
  }

  function mutate(context: Context): void | Promise<void> {
    const { review } = sharedResults(context);
    // After a wait it goes on from the same place, as what is done must not be done twice.
    let found: ReturnType<Binding["paramsFor"]> | undefined;
    let [run, index] = [0, -1];
    let skipped: string | undefined = "it has no parameters here";
    return settle(() => {
      found ??= binding.paramsFor(review);
      if (typeof found === "string") return binding.fail(context, found, FORBIDDEN);
      for (; run < found.length; run++, index = -1) {
        if (index === -1) {
          const unmet = binding.unmet(new Results(review, found[run]));
          skipped &&= unmet?.isError ? undefined : unmet?.why;
          if (unmet?.isError) binding.fail(context, unmet.why, FORBIDDEN);
          if (unmet) continue;
          index = 0;
        }
        for (; index < mutations.length; index++) if (!attempt(index, review, found[run])) return;
      }
      if (skipped) context.skip(skipped);
    });
  }

  const { failurePolicy = "Fail", reinvocationPolicy = "Never" } = policy;
  const declared = binding.declare({ failurePolicy, reinvocationPolicy });
  const rules = declared.rules.flatMap((rule) => {
    const operations = rule.operations.flatMap((it) =>
      it === "*" ? (["CREATE", "UPDATE", "CONNECT"] as const) : it === "DELETE" ? [] : it,
    );
    return operations.length > 0 ? { ...rule, operations } : [];
  });
  return {
    rules,
    authorizes: declared.authorizes,
    reads: { ...declared.reads, ...schemaReads(rules) },
    mutate(request, context) {
      if (!binding.takes(request, context)) return undefined;
      if (!request.object) return context.skip("there is no object");
      try {
        return mutate(context)?.catch((error: unknown) => binding.fault(context, error));
      } catch (error) {
        return binding.fault(context, error);
      }
    },
  };
}
