// Reads a namespace's default container limits as Rancher's Go decoder will, so that what is checked is what is used.
import { endOfString, isObject } from "../../../kube/json.ts";
import { checkContainerLimits, CONTAINER_LIMIT_KEYS, type ContainerLimits } from "../projects/container-limits.ts";
import { invalid } from "../rbac/checks.ts";

export const LIMITS_ANNOTATION = "field.cattle.io/containerDefaultResourceLimit";

const FIELD = `metadata.annotations[${LIMITS_ANNOTATION}]`;
const SPELLINGS = CONTAINER_LIMIT_KEYS.map((key) => ({ key, pattern: new RegExp(`^${key}$`, "iu") }));

/** The members of a valid JSON object in their order, with the repeated keys that `JSON.parse` drops. */
function* membersOf(text: string): Generator<[string, unknown]> {
  let [depth, start, colon] = [0, text.indexOf("{") + 1, 0];
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at) - 1;
    else if (character === "{" || character === "[") depth++;
    else if (depth > 0) depth -= character === "}" || character === "]" ? 1 : 0;
    else if (character === ":") colon = at;
    else if ((character === "," || character === "}") && colon > start) {
      yield [JSON.parse(text.slice(start, colon)) as string, JSON.parse(text.slice(colon + 1, at))];
      start = at + 1;
    }
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function checkLimitsAnnotation(text: string): void {
  const parsed = parse(text);
  if (parsed === null) return;
  if (!isObject(parsed)) throw invalid(FIELD, "must be a JSON object");
  const limits: ContainerLimits = {};
  for (const [name, value] of membersOf(text)) {
    const key = SPELLINGS.find(({ pattern }) => pattern.test(name))?.key;
    if (!key || value === null) continue;
    if (typeof value !== "string") throw invalid(`${FIELD}.${key}`, "must be a string");
    limits[key] = value;
  }
  checkContainerLimits(FIELD, limits);
}
