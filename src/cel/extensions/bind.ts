import type { Library } from "../overload.ts";

/** `cel.bind(name, value, expression)`. */
export const BIND: Library = { macros: ["cel.bind"], overloads: [] };
