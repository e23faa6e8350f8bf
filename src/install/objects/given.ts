// What the objects are made from.
import type * as z from "zod";
import { configSchema, type Config } from "../../plan/config/schema.ts";
import { LABELS, NAME, VERSION } from "../common.ts";
import { both, either, expression } from "../operators.ts";
import { Term, type Value } from "../terms.ts";
import { valuesIn, valuesSchema } from "../values.ts";

type Terms<T> = Term<T> & (T extends unknown[] ? unknown : { readonly [Key in keyof T]: Terms<T[Key]> });

function withFields(term: Term, schema: z.ZodType): Term {
  const field = (key: string) =>
    new Term(`${term.helm}.${key}`, (inputs) => (term.get(inputs) as Record<string, unknown>)[key]);
  return Object.assign(
    term,
    Object.fromEntries(valuesIn(schema).map(([key, it]) => [key, withFields(field(key), it)])),
  );
}

export const values = withFields(new Term("$.Values", (inputs) => inputs.values), valuesSchema) as Terms<
  z.output<typeof valuesSchema>
>;

const CONFIG_DEFAULTS = configSchema.parse({ version: 1 });

/** A key of Sluice's config, or its default. */
export function setting<Section extends keyof Config, Key extends keyof Config[Section]>(section: Section, key: Key) {
  const standard = expression(CONFIG_DEFAULTS[section][key] ?? "");
  const written = `($.Values.config.${section}).${String(key)}`;
  // Helm's `default` would replace a zero too.
  const helm = `(kindIs "invalid" ${written} | ternary ${standard} ${written})`;
  return new Term(helm, ({ config }) => config[section][key]);
}

export const hasPolicies = new Term(
  '(or $.Values.config.policies (has "kyverno" ($.Values.config.profiles | default list)))',
  ({ config }) => config.policies.length > 0 || config.profiles.includes("kyverno"),
);

export const namespace = new Term("$.Release.Namespace", (inputs) => inputs.namespace);
export const version = new Term("$.Chart.AppVersion", () => VERSION);
export const isHelm = new Term("true", () => false);

/** The plan's. Helm cannot build one, so `_plugins.tpl` looks them up in a catalogue of plans. */
export const neededRules = new Term(
  '(include "sluice.neededRules" $ | fromJsonArray)',
  ({ clusterRules }) => clusterRules,
);

export const ownRules = new Term('(include "sluice.ownRules" $ | fromJsonArray)', (inputs) => inputs.ownRules);

/** Those that only the last revision needs, which `sluice manifests` cannot know. */
export const lingeringRules = new Term('(include "sluice.lingeringRules" $ | fromJsonArray)', () => []);

export const suppliesOpenshift = new Term(
  '(include "sluice.suppliesOpenshift" $)',
  (inputs) => inputs.suppliesOpenshift,
);

export const followsObjects = new Term('(has "kyverno" ($.Values.config.profiles | default list))', ({ config }) =>
  config.profiles.includes("kyverno"),
);

export const ISSUED_SECRET = "sluice-issued-tls";

/** Empty if the replicas issue their own certificate. */
export const mountedSecret = either(values.tls.existingSecret, both(values.tls.issuerRef, ISSUED_SECRET));

export const metadata = (name: Value<string> = NAME) => ({ name, namespace, labels: LABELS });
export const CLUSTER_METADATA = { name: NAME, labels: LABELS };
