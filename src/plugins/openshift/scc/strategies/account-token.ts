// Recognises the projected volume through which Kubernetes gives each pod its service account.
import { expectShape, shape } from "../../../../sdk/index.ts";

const source = shape.object({
  serviceAccountToken: shape.object({ path: shape.string, audience: shape.string }),
  configMap: shape.object({
    name: shape.string,
    items: shape.list(shape.object({ key: shape.string, path: shape.string })),
  }),
  downwardAPI: shape.object({
    items: shape.list(
      shape.object({
        path: shape.string,
        fieldRef: shape.object({ apiVersion: shape.string, fieldPath: shape.string }),
      }),
    ),
  }),
});

const projection = shape.object({ sources: shape.list(source) });

type Source = shape.Infer<typeof source>;

const CA_FILES = new Map<unknown, string>([
  ["kube-root-ca.crt", "ca.crt"],
  ["openshift-service-ca.crt", "service-ca.crt"],
]);

function isCaBundle({ name, items }: NonNullable<Source["configMap"]>): boolean {
  const file = CA_FILES.get(name);
  return file !== undefined && items?.length === 1 && items.every(({ key, path }) => key === file && path === file);
}

function isNamespaceName({ items }: NonNullable<Source["downwardAPI"]>): boolean {
  return (items ?? []).every(
    ({ path, fieldRef }) =>
      path === "namespace" && fieldRef?.apiVersion === "v1" && fieldRef.fieldPath === "metadata.namespace",
  );
}

function belongsToAccount({ serviceAccountToken: token, configMap, downwardAPI }: Source): boolean {
  return (
    Boolean(token ?? configMap ?? downwardAPI) &&
    (!token || (token.path === "token" && !token.audience)) &&
    (!configMap || isCaBundle(configMap)) &&
    (!downwardAPI || isNamespaceName(downwardAPI))
  );
}

/** Checks the shape itself: nearly every pod has this volume, and few SCCs need to look inside it. */
export function holdsOnlyAccountToken(projected: unknown, label: string): boolean {
  return (expectShape(projection, projected, label).sources ?? []).every(belongsToAccount);
}
