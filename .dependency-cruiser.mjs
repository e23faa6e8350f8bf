// The layers of src/, held by `npm run lint:layers`. An import of types counts like any other.

/** A folder may import the rows below its own, and no other folder of its own row. */
const ROWS = [
  ["commands"],
  ["gateway", "simulator", "install"],
  ["background", "registration", "certs", "recording", "telemetry"],
  ["engine"],
  ["plan"],
  ["plugins", "policies"],
  ["admission", "services"],
  ["snapshot", "cluster"],
  ["sdk"],
  ["cel", "documents"],
  ["kube"],
  ["base"],
];

const ONLY = {
  // What the package exports, and the types that list a profile's plugins.
  plugins: ["sdk/(index|kube|decorator).ts"],
  policies: ["sdk/", "cel/", "kube/", "base/errors.ts"],
};

const inSource = (paths) => `^src/(${paths.join("|")})`;
const folders = (rows) => rows.flat().map((folder) => `${folder}/`);

const layers = ROWS.flatMap((row, at) =>
  row.map((folder) => ({
    name: `layer-of-${folder}`,
    from: { path: `^src/${folder}/` },
    to: { path: "^src/", pathNot: inSource([`${folder}/`, ...(ONLY[folder] ?? folders(ROWS.slice(at + 1)))]) },
  })),
);

export default {
  forbidden: [
    ...layers,
    { name: "folder-has-no-row", from: {}, to: { path: "^src/", pathNot: inSource(folders(ROWS)) } },
    { name: "no-circle", from: {}, to: { circular: true } },
    { name: "product-stands-alone", from: { path: "^(src|workers)/" }, to: { path: "^(test|bench|harness)/" } },
    { name: "tests-need-no-bench", from: { path: "^(test|harness)/" }, to: { path: "^bench/" } },
  ].map((rule) => ({ ...rule, severity: "error" })),
  options: {
    // TypeScript 7 has no API that dependency-cruiser can call.
    parser: "swc",
    includeOnly: "^(src|workers|harness|test|bench)/",
  },
};
