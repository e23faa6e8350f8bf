// Reads a namespace's default container limits as Rancher's Go decoder will, so that what is checked is what is used.
import { memberReader, textOf } from "../common/go-json.ts";
import { checkContainerLimits, CONTAINER_LIMIT_KEYS, type ContainerLimits } from "../projects/container-limits.ts";

export const LIMITS_ANNOTATION = "field.cattle.io/containerDefaultResourceLimit";

const FIELD = `metadata.annotations[${LIMITS_ANNOTATION}]`;
const limitMembers = memberReader(FIELD, CONTAINER_LIMIT_KEYS);

export function checkLimitsAnnotation(json: string): void {
  const limits: ContainerLimits = {};
  for (const [key, source] of limitMembers(json)) limits[key] = textOf(FIELD, key, source) ?? limits[key];
  checkContainerLimits(FIELD, limits);
}
