// What a plugin declares, as plain data: the front plans with it, and never loads the plugin.
import type { Acts, Permission, Plugin, Rule } from "../sdk/plugin.ts";
import type { Read, Write } from "../sdk/reads.ts";
import { PHASES, type Phase } from "../sdk/request.ts";
import type { KindNeed } from "../snapshot/needs.ts";
import { indexId } from "./indexes.ts";
import type { PolicyCode } from "./spec.ts";
import { partsOf } from "../services/views.ts";

export type DeclaredRead = KindNeed & Pick<Read, "watch" | "verbs">;

export interface Declaration {
  readonly rules: readonly Rule[];
  readonly phases: readonly Phase[];
  readonly reads: readonly DeclaredRead[];
  readonly writes: readonly Write[];
  readonly permissions: readonly Permission[];
  readonly authorizes: boolean;
  readonly hasController: boolean;
  /** It has `narrowRules`. */
  readonly narrows: boolean;
  readonly acts?: Acts;
}

export function declaredReads(read: Read, idOf = (name: string) => name): DeclaredRead[] {
  const { fields, watch, verbs, indexes = {} } = read;
  return partsOf(read).map((part) => ({ ...part, fields, watch, verbs, indexes: Object.keys(indexes).map(idOf) }));
}

export function declare(code: PolicyCode, plugin: Plugin): Declaration {
  return structuredClone({
    rules: plugin.rules,
    phases: PHASES.filter((phase) => plugin[phase]),
    reads: Object.entries(plugin.reads ?? {}).flatMap(([alias, read]) =>
      declaredReads(read, (name) => indexId(code, plugin, alias, name)),
    ),
    writes: Object.values(plugin.writes ?? {}),
    permissions: plugin.permissions ?? [],
    authorizes: plugin.authorizes ?? false,
    hasController: plugin.controller !== undefined,
    narrows: plugin.narrowRules !== undefined,
    ...(plugin.acts && { acts: plugin.acts }),
  });
}
