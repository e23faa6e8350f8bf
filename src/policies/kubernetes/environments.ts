import { AUTHORIZER, DYN, Environment, MUTATION, RESOURCE_CHECK } from "../../cel/index.ts";
import { NAMESPACE, REQUEST } from "../common/types.ts";

const made = new Map<string, Environment>();

/** Messages and annotations have no `authorizer`, and only mutations have `Object{}`. */
export function environmentFor(use: "checks" | "texts" | "mutations", hasParams: boolean): Environment {
  const key = `${use} ${hasParams}`;
  const variables = () => ({
    object: DYN,
    oldObject: DYN,
    request: REQUEST,
    namespaceObject: NAMESPACE,
    ...(hasParams && { params: DYN }),
    ...(use !== "texts" && { authorizer: AUTHORIZER, "authorizer.requestResource": RESOURCE_CHECK }),
  });
  const environment =
    made.get(key) ?? new Environment({ variables: variables(), libraries: use === "mutations" ? [MUTATION] : [] });
  made.set(key, environment);
  return environment;
}
