// A profile has two spellings: a name in an annotation or an SCC, and a field of a security context.
import type { SeccompProfile } from "../../../../sdk/kube.ts";

export const POD_SECCOMP = "seccomp.security.alpha.kubernetes.io/pod";
export const CONTAINER_SECCOMP_PREFIX = "container.seccomp.security.alpha.kubernetes.io/";

const LOCALHOST = "localhost/";

const isRuntimeDefault = (name: string) => name === "runtime/default" || name === "docker/default";

/** Empty for a field that names no profile. */
export function profileName({ type, localhostProfile }: SeccompProfile): string {
  if (type === "RuntimeDefault") return "runtime/default";
  if (type === "Unconfined") return "unconfined";
  return type === "Localhost" && localhostProfile != null ? LOCALHOST + localhostProfile : "";
}

function profileField(name: string): SeccompProfile | null {
  if (isRuntimeDefault(name)) return { type: "RuntimeDefault" };
  if (name === "unconfined") return { type: "Unconfined" };
  const localhostProfile = name.startsWith(LOCALHOST) ? name.slice(LOCALHOST.length) : "";
  return localhostProfile ? { type: "Localhost", localhostProfile } : null;
}

/** What a field must become to agree with a name: `null` to go, and `undefined` if it agrees already. */
export function alignedField(
  name: string,
  field: SeccompProfile | null | undefined,
): SeccompProfile | null | undefined {
  const wanted = profileField(name);
  const agrees =
    wanted && field
      ? wanted.type === field.type && wanted.localhostProfile === (field.localhostProfile ?? undefined)
      : !wanted && !field;
  return agrees ? undefined : wanted;
}

export class SeccompRule {
  /** What a pod gets when it names no profile; empty for none. */
  readonly first: string;
  readonly #names: readonly string[];
  readonly #allowsAny: boolean;

  constructor(profiles: readonly string[]) {
    this.#names = profiles.filter((name) => name !== "*");
    this.#allowsAny = profiles.includes("*");
    this.first = this.#names[0] ?? "";
  }

  allows(name: string): boolean {
    if (this.#allowsAny || this.#names.includes(name)) return true;
    return this.#names.length === 0 ? name === "" : isRuntimeDefault(name) && this.#names.some(isRuntimeDefault);
  }

  advice(): string {
    return this.#names.length === 0 ? "must be left out" : `must name the profile ${this.#names.join(" or ")}`;
  }
}
