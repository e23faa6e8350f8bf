// The functions that reach beyond the cluster's objects.
import { CelError, DYN, fn, mapOf, method, opaqueType, plainJson, STRING } from "../../../cel/index.ts";
import type { Library, Overload, Type, Value } from "../../../cel/index.ts";
import { stringifyJson } from "../../../kube/json.ts";
import type { Host } from "../host.ts";
import type { HttpCall } from "../outside/exchange.ts";
import { withDoubles } from "./encodings.ts";
import { HOSTED, withLowerCase } from "./hosted.ts";

/** It holds the certificates to trust, if not the system's. */
const CLIENT = opaqueType<string>("kyverno.HttpClient");
const HEADERS = mapOf(STRING, STRING);

function send(method: HttpCall["method"], caBundle: string, url: string, rest: Value[], host: Host): unknown {
  const given = plainJson(rest);
  if (given instanceof CelError) return given;
  const body = method === "POST" ? stringifyJson((given as unknown[]).shift()) : undefined;
  const [headers = {}] = given as Record<string, string>[];
  const call = { method, url, headers, body, caBundle };
  return host.askOutside(`http ${stringifyJson(call)}`, async (outside) => {
    const { statusCode, ...reply } = await outside.http(call);
    return { ...(withDoubles(reply) as object), statusCode };
  });
}

function sending(name: "Get" | "Post", rest: readonly Type[]): Overload[] {
  const run = (...given: unknown[]) => {
    const [host, [caBundle, url, ...others]] = [given.pop() as Host, given as [string, string, ...Value[]]];
    return send(name === "Get" ? "GET" : "POST", caBundle, url, others, host);
  };
  const parameters = [STRING, ...rest];
  return [
    { name, isMethod: true, parameters: [CLIENT, ...parameters], result: DYN, run, ...HOSTED },
    { name: `http.${name}`, isMethod: false, parameters, result: DYN, run: (...given) => run("", ...given), ...HOSTED },
  ];
}

const imageData = (image: string, host: Host) =>
  host.askOutside(`image ${image}`, async (outside) => withDoubles(await outside.imageData(image)));

const globalEntry = (name: string, projection: string, host: Host) =>
  host.askOutside(`global ${stringifyJson([name, projection])}`, async (outside) =>
    withDoubles(await outside.globalEntry(name, projection)),
  );

export const OUTSIDE: Library = {
  overloads: withLowerCase([
    ...sending("Get", []),
    ...sending("Get", [HEADERS]),
    ...sending("Post", [DYN]),
    ...sending("Post", [DYN, HEADERS]),
    fn("http.Client", [STRING], CLIENT, (caBundle) => caBundle),
    method("Client", [CLIENT, STRING], CLIENT, (before, caBundle) => caBundle || before),
    fn("image.GetMetadata", [STRING], DYN, imageData, HOSTED),
    fn("globalContext.Get", [STRING], DYN, (name, host: Host) => globalEntry(name, "", host), HOSTED),
    fn("globalContext.Get", [STRING, STRING], DYN, globalEntry, HOSTED),
  ]),
};
