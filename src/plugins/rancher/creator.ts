// The annotations that say who made a project or a cluster. Rancher grants that user ownership of it.
import { Refusal, type Read, type StoredObject, type View } from "../../sdk/index.ts";
import { MANAGEMENT_API_VERSION } from "./rules.ts";

export const CREATOR_ID = "field.cattle.io/creatorId";
const CREATOR_PRINCIPAL_NAME = "field.cattle.io/creator-principal-name";
export const NO_CREATOR_RBAC = "field.cattle.io/no-creator-rbac";

export interface User extends StoredObject {
  username?: string | null;
  principalIds?: string[] | null;
}

/** The fields leave out `password`, where older Ranchers keep its hash. */
export const users: Read<User> = {
  apiVersion: MANAGEMENT_API_VERSION,
  kind: "User",
  resource: "users",
  fields: ["username", "principalIds"],
  indexes: {
    username: ({ username }) => (username ? [username] : []),
    principal: ({ principalIds }) => principalIds ?? [],
  },
};

type Annotations = Readonly<Record<string, string>> | null | undefined;

const refusal = (annotation: string, message: string) =>
  new Refusal(`metadata.annotations[${annotation}]: ${message}`, 400);

/** For a CREATE: refuses a creator beside `no-creator-rbac`, and a principal that is not the creator's. */
export async function checkNewCreator(annotations: Annotations, knownUsers: View<User>): Promise<void> {
  const creatorId = annotations?.[CREATOR_ID];
  if (creatorId !== undefined && annotations?.[NO_CREATOR_RBAC] !== undefined) {
    throw refusal(CREATOR_ID, `may not be set together with ${NO_CREATOR_RBAC}`);
  }
  const principal = annotations?.[CREATOR_PRINCIPAL_NAME];
  if (!principal) return;
  if (!creatorId) throw refusal(CREATOR_PRINCIPAL_NAME, `needs the annotation ${CREATOR_ID}`);
  const creator = await knownUsers.getOrFetch(creatorId);
  if (!creator) throw refusal(CREATOR_PRINCIPAL_NAME, `the creator, user ${creatorId}, does not exist`);
  if (!creator.principalIds?.includes(principal)) {
    throw refusal(CREATOR_PRINCIPAL_NAME, `${principal} is not a principal of the creator, user ${creatorId}`);
  }
}

/** For an UPDATE: the annotations may be removed, but not added or changed. Unless `strict`, an empty one may be added. */
export function checkCreatorKept(annotations: Annotations, oldAnnotations: Annotations, { strict = false } = {}): void {
  for (const annotation of [CREATOR_ID, CREATOR_PRINCIPAL_NAME, NO_CREATOR_RBAC]) {
    const value = annotations?.[annotation];
    const old = oldAnnotations?.[annotation] ?? (strict ? undefined : "");
    if (value !== undefined && value !== old) {
      throw refusal(annotation, "is immutable, and may only be removed");
    }
  }
}
