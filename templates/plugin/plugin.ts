import { definePlugin, expectShape, namespaces, shape, type ObjectOf } from "sluice-gateway";
import { containersOf } from "sluice-gateway/kube";

const imagesOf = (pod: ObjectOf<"v1/pods"> | null) => containersOf(pod?.spec).map(({ container }) => container.image);

export default function myPolicy(config: unknown) {
  const { registry } = expectShape(shape.object({ registry: shape.string }), config, "config");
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
      if (operation === "CREATE" && team) (object.metadata.labels ??= {}).team = team;
    },

    // New images must come from the registry. A pod that is there already may keep its own.
    validate({ object, oldObject }, { deny }) {
      const before = imagesOf(oldObject);
      for (const image of imagesOf(object)) {
        if (!before.includes(image) && !image?.startsWith(`${registry}/`)) deny(`${image} is not from ${registry}`);
      }
    },
  });
}
