import type { Permission } from "../sdk/plugin.ts";
import type { ApiClient } from "../cluster/api.ts";
import { ifPresent } from "../cluster/if-present.ts";
import { resourcePath } from "../cluster/paths.ts";
import type { StoredObject } from "../kube/objects.ts";
import {
  decodeMaterial,
  encodeMaterial,
  ENTRY_NAMES,
  isLaterFormat,
  type CompleteMaterial,
  type Entries,
  type Material,
} from "./material.ts";

interface Secret extends StoredObject {
  data?: Record<string, string | undefined>;
}

export interface StoredSecret {
  /** Absent if there is no Secret. */
  readonly secret: Secret | undefined;
  readonly entries: Entries;
  readonly material: Material;
  /** A later Sluice or cert-manager maintains it. */
  readonly readOnly: boolean;
}

const SECRETS = { apiVersion: "v1", resource: "secrets" };
const CALL_TIMEOUT_MS = 5000;
const CERT_MANAGER_ANNOTATION = "cert-manager.io/certificate-name";

/** For a Role in the Secret's namespace. RBAC cannot name the object of a create. */
export function certificateSecretPermissions(name: string): Permission[] {
  const secrets = { apiGroups: [""], resources: ["secrets"] };
  return [
    { ...secrets, verbs: ["get", "update", "watch"], resourceNames: [name] },
    { ...secrets, verbs: ["create"] },
  ];
}

function recode(data: Entries | undefined, from: BufferEncoding, to: BufferEncoding): Entries {
  return Object.fromEntries(
    ENTRY_NAMES.map((name) => [name, data?.[name] && Buffer.from(data[name], from).toString(to)]),
  );
}

function decodeSecret(secret: Secret | undefined): StoredSecret {
  const entries = recode(secret?.data, "base64", "utf8");
  const readOnly = isLaterFormat(entries) || secret?.metadata.annotations?.[CERT_MANAGER_ANNOTATION] !== undefined;
  return { secret, entries, material: decodeMaterial(entries), readOnly };
}

export function secretStore(options: { client: ApiClient; namespace: string; name: string; signal: AbortSignal }) {
  const { client, namespace, name, signal } = options;
  const collection = resourcePath(SECRETS, { namespace });
  const path = resourcePath(SECRETS, { namespace, name });
  const call = { signal, timeoutMs: CALL_TIMEOUT_MS };
  let last = decodeSecret(undefined);

  return {
    async read(): Promise<StoredSecret> {
      const secret = await ifPresent(client.call<Secret>("GET", path, call));
      if (secret?.metadata.resourceVersion !== last.secret?.metadata.resourceVersion) last = decodeSecret(secret);
      return last;
    },
    /** Throws a 409 if the Secret has changed since it was read. */
    async write({ secret }: StoredSecret, material: CompleteMaterial): Promise<void> {
      const data = { ...secret?.data, ...recode(encodeMaterial(material), "utf8", "base64") };
      const body = { apiVersion: "v1", kind: "Secret", metadata: { name }, ...secret, data };
      await client.call(secret ? "PUT" : "POST", secret ? path : collection, { ...call, body });
    },
  };
}
