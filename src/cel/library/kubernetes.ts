import type { Library } from "../overload.ts";
import { AUTHORIZATION } from "./authorizer.ts";
import { CONVERSIONS } from "./conversions.ts";
import { LISTS } from "./lists.ts";
import { OPERATORS } from "./operators.ts";
import { OPTIONALS } from "./optionals.ts";
import { PATTERNS } from "./patterns.ts";
import { STRINGS } from "./strings.ts";

/** What every expression has in kube-apiserver 1.34. */
export const KUBERNETES: readonly Library[] = [
  OPERATORS,
  CONVERSIONS,
  OPTIONALS,
  STRINGS,
  PATTERNS,
  LISTS,
  AUTHORIZATION,
];
