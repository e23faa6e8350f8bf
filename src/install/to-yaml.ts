import { Document, isScalar, visit } from "yaml";

/** kubectl and Helm read YAML 1.1, where a bare `on` or `1_000` is no string. `compact` gives a rule one line. */
export function toYaml(value: unknown, { compact = false } = {}): string {
  const document = new Document(value, { compat: "yaml-1.1", aliasDuplicateObjects: false });
  if (compact) {
    visit(document, {
      Seq(_, list) {
        list.flow = list.items.every(isScalar);
      },
      Map(_, map) {
        map.flow = map.has("verbs") || map.items.every((pair) => isScalar(pair.value));
      },
    });
  }
  return document.toString({ lineWidth: 0 });
}
