import { definePlugin, expectShape, namespaces, shape } from "sluice-gateway";

const settings = shape.object({ registry: shape.string });
const containers = shape.list(shape.object({ image: shape.string }));
const pod = shape.object({
  spec: shape.object({ containers, initContainers: containers, ephemeralContainers: containers }),
});

export default function myPolicy(config: unknown) {
  const { registry } = expectShape(settings, config, "config");
  if (!registry) throw new Error("config.registry is required");

  return definePlugin({
    rules: [
      {
        apiGroups: [""],
        apiVersions: ["v1"],
        resources: ["pods", "pods/ephemeralcontainers"],
        operations: ["CREATE", "UPDATE"],
      },
    ],
    reads: { namespaces },

    // A new pod gets the team label of its namespace.
    mutate({ operation, object, namespace = "" }, { cluster }) {
      const team = cluster.namespaces.get(namespace)?.metadata.labels?.team;
      if (operation === "CREATE" && object && team) (object.metadata.labels ??= {}).team = team;
    },

    // New images must come from the registry. A pod that is there already may keep its own.
    validate({ object, oldObject }, { deny }) {
      const before = imagesOf(oldObject ?? {});
      for (const image of imagesOf(object)) {
        if (!before.includes(image) && !image.startsWith(`${registry}/`)) deny(`${image} is not from ${registry}`);
      }
    },
  });
}

function imagesOf(object: unknown): string[] {
  const { spec } = expectShape(pod, object);
  const lists = [spec?.containers, spec?.initContainers, spec?.ephemeralContainers];
  return lists.flatMap((list) => list ?? []).map(({ image }) => image ?? "");
}
