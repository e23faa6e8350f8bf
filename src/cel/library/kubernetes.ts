import type { Library } from "../overload.ts";
import { ADDRESSES } from "./addresses.ts";
import { AUTHORIZATION } from "./authorizer.ts";
import { CONVERSIONS } from "./conversions.ts";
import { FORMATTING } from "./formatting.ts";
import { LISTS } from "./lists.ts";
import { NAMED_FORMATS } from "./named-formats.ts";
import { OPERATORS } from "./operators.ts";
import { OPTIONALS } from "./optionals.ts";
import { PATTERNS } from "./patterns.ts";
import { QUANTITIES } from "./quantities.ts";
import { STRINGS } from "./strings.ts";
import { TIME } from "./time.ts";
import { URLS } from "./urls.ts";
import { VERSIONS } from "./versions.ts";

/** What every expression has in kube-apiserver 1.34. */
export const KUBERNETES: readonly Library[] = [
  OPERATORS,
  CONVERSIONS,
  OPTIONALS,
  STRINGS,
  PATTERNS,
  LISTS,
  FORMATTING,
  TIME,
  QUANTITIES,
  URLS,
  ADDRESSES,
  NAMED_FORMATS,
  VERSIONS,
  AUTHORIZATION,
];
