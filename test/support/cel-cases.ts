// The language's own conformance cases.
import { tests } from "@bufbuild/cel-spec/testdata/conformance.js";

const casesOf = (suite, path) => [
  ...(suite.tests ?? []).map(({ original, type }) => ({ ...original, type, path: `${path}/${original.name}` })),
  ...(suite.suites ?? []).flatMap((inner) => casesOf(inner, `${path}/${inner.name}`)),
];

const MESSAGES = /TestAllTypes|TestRequired|GlobalEnum|objectValue|messageType|cel\.expr\.conformance|Value\{/;
const WELL_KNOWN_MESSAGES = /google\.protobuf\.(?!(?:Timestamp|Duration)\b[^{])/;

export const ALL_CASES = tests.suites.flatMap((suite) => casesOf(suite, suite.name));

export const CASES_WITHOUT_MESSAGES = ALL_CASES.filter(
  (given) => ![MESSAGES, WELL_KNOWN_MESSAGES].some((pattern) => pattern.test(JSON.stringify(given))),
);

/** A namespace for names, and the forms that an optimiser writes. No policy can use either. */
export const isBeyondPolicies = ({ container, path }) => container !== undefined || path.startsWith("block_ext/");

const named = (suite, names) => names.map((name) => `${suite}/${name}`);

/** The API server answers these otherwise than the cases do. test/e2e/cel.test.ts holds Sluice to its answers. */
export const OVERRULED = [
  ...named("fields/map_fields", ["map_bad_key_type_or_true", "map_bad_key_type_and_false"]),
  ...named("fields/quoted_map_fields", ["field_access_slash", "field_access_dash", "field_access_dot"]),
  ...named("fields/quoted_map_fields", ["has_field_slash", "has_field_dash", "has_field_dot"]),
  ...named("fields/qualified_identifier_resolution", [
    "map_key_float",
    "map_value_repeat_key",
    "map_value_repeat_key_heterogeneous",
  ]),
  ...named("optionals/optionals", ["map_null_entry_no_such_key", "map_present_key_invalid_field"]),
  ...named("string_ext/format", [
    "scientific notation formatting clause",
    "default precision for scientific notation",
    "NaN support for scientific notation",
    "positive infinity support for scientific notation",
    "negative infinity support for scientific notation",
    "NaN support for decimal",
    "positive infinity support for decimal",
    "negative infinity support for decimal",
    "positive infinity support for fixed-point",
    "negative infinity support for fixed-point",
    "list support for string",
    "map support for string",
    "map support (all key types)",
    "dyntype support for scientific notation",
    "dyntype NaN/infinity support",
    "dyntype support for lists",
    "dyntype support for maps",
    "scientific notation formatting clause in a string variable",
  ]),
  ...named("string_ext/value_errors", ["indexof_out_of_range", "lastindexof_out_of_range"]),
];
