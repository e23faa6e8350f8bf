// From YAML's syntax tree to JSON values. An alias becomes a copy, so editing one object never changes another.
import { type Alias, isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from "yaml";
import { cloneJson, isObject, type JsonObject, setOwn } from "../kube/json.ts";
import { duplicateKey, MAX_DEPTH, type SourceText, TOO_DEEP } from "./source.ts";
import { plainScalar } from "./yaml-scalars.ts";

const MAX_ALIASED_VALUES = 1_000_000;
const TYPED_TAG = /^tag:yaml\.org,2002:(?:int|float|bool|null)$/;

interface Anchored {
  value: unknown;
  size: number;
  height: number;
}

/** One for each file, whose documents share the allowance for aliases. */
export class YamlValues {
  readonly #anchors = new Map<string, Anchored>();
  #built = 0;
  #aliased = 0;
  #deepest = 0;

  constructor(private readonly source: SourceText) {}

  ofDocument(root: ParsedNode | null): unknown {
    this.#anchors.clear();
    return this.#value(root, 1);
  }

  #value(node: ParsedNode | null, depth: number): unknown {
    if (node === null) return null;
    if (isAlias(node)) return this.#copy(node, depth);
    if (depth > MAX_DEPTH && !isScalar(node)) throw this.source.fault(node.range[0], TOO_DEEP);
    const builtBefore = this.#built++;
    const deepestBefore = this.#deepest;
    this.#deepest = depth;
    let value: unknown;
    if (isScalar(node)) value = this.#scalar(node);
    else if (isMap(node)) value = this.#map(node, depth);
    else value = node.items.map((item) => this.#value(item, depth + 1));
    if (node.anchor) {
      this.#anchors.set(node.anchor, { value, size: this.#built - builtBefore, height: this.#deepest - depth });
    }
    this.#deepest = Math.max(this.#deepest, deepestBefore);
    return value;
  }

  #copy({ source: name, range }: Alias.Parsed, depth: number): unknown {
    const anchored = this.#anchors.get(name);
    if (!anchored)
      throw this.source.fault(range[0], "this alias has no finished anchor before it; quote it if it is text");
    if (this.#aliased + anchored.size > MAX_ALIASED_VALUES) {
      throw this.source.fault(range[0], `aliases expand to more than ${MAX_ALIASED_VALUES} values`);
    }
    if (depth + anchored.height > MAX_DEPTH + 1) throw this.source.fault(range[0], TOO_DEEP);
    this.#aliased += anchored.size;
    this.#built += anchored.size;
    this.#deepest = Math.max(this.#deepest, depth + anchored.height);
    return cloneJson(anchored.value);
  }

  #scalar({ source: text, tag, type, range }: Scalar.Parsed): unknown {
    // Long text counts for more, or a few aliases of it could fill the memory once it is written out.
    this.#built += text.length >> 6;
    if (tag === "tag:yaml.org,2002:binary") return Buffer.from(text, "base64").toString();
    if (tag ? !TYPED_TAG.test(tag) : type !== "PLAIN") return text;
    const value = plainScalar(text);
    if (typeof value === "number" && !Number.isFinite(value)) {
      throw this.source.fault(range[0], `${text} is not a number that JSON can hold; quote it if it is text`);
    }
    return value;
  }

  #map(node: YAMLMap.Parsed, depth: number): JsonObject {
    const map: JsonObject = {};
    const written = new Set<string>();
    for (const { key, value } of node.items) {
      if (isScalar(key) && key.type === "PLAIN" && key.source === "<<") {
        this.#merge(map, this.#value(value, depth + 1), key);
        continue;
      }
      const keyValue = this.#value(key, depth + 1);
      if (typeof keyValue === "object") {
        throw this.source.fault(key.range[0], "a key must be text; is this a template that was not filled in?");
      }
      const name = (keyValue as string | number | bigint | boolean).toString();
      if (this.source.isStrict && written.has(name)) throw this.source.fault(key.range[0], duplicateKey(name));
      written.add(name);
      setOwn(map, name, this.#value(value, depth + 1));
    }
    return map;
  }

  /** As in kubectl, the first of several merged maps wins, and a merge overrides the keys above it. */
  #merge(map: JsonObject, merged: unknown, key: ParsedNode): void {
    for (const other of [merged].flat().reverse()) {
      if (!isObject(other)) throw this.source.fault(key.range[0], "<< takes a map or a list of maps");
      for (const [name, value] of Object.entries(other)) setOwn(map, name, value);
    }
  }
}
