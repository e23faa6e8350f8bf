import { definePlugin, expectShape, type AdmissionRequest, type Context } from "../../../sdk/index.ts";
import { isDryRun, objectsOf, onlyDropsFinalizers, rehearsalOf } from "../common/review.ts";
import { stampCreator } from "../common/stamp.ts";
import { PASSWORDS_NAMESPACE, rancherRule } from "../rules.ts";
import { checkNotOrphaning, ownedReads, ownedWrites, revokeAccess } from "./owned-rbac.ts";
import {
  checkPassword,
  claimsHash,
  dropCopies,
  isHashed,
  keepHash,
  notHashed,
  passwordReads,
  secretShape,
  storeHashed,
} from "./passwords.ts";

const SECRETS = { group: "", version: "v1", resource: "secrets" };
const CLOUD_CREDENTIAL = "provisioning.cattle.io/cloud-credential";

const IS_PASSWORD = `object != null && object.metadata.namespace == '${PASSWORDS_NAMESPACE}'`;
const IS_NEW_CREDENTIAL = `request.operation == 'CREATE' && object != null && object.type == '${CLOUD_CREDENTIAL}'`;

const secretOf = ({ object }: AdmissionRequest) => expectShape(secretShape, object, "object", 500);

type PasswordContext = Context<typeof passwordReads>;

/** Whether the Secret holds a password to hash. On a new one the annotation is the author's word, and the validator checks it. */
function needsHashing(request: AdmissionRequest): boolean {
  const { object: secret, old } = objectsOf(request, secretShape);
  if (old) keepHash(secret, old);
  return !isHashed(secret) && (old !== undefined || !claimsHash(secret));
}

async function hashPassword(request: AdmissionRequest, { cluster, signal }: PasswordContext): Promise<void> {
  const secret = secretOf(request);
  const isPlain = needsHashing(request);
  const user = isPlain && (await checkPassword(secret, cluster));
  dropCopies(secret);
  if (user) await storeHashed(secret, user, signal);
}

async function checkHashed(request: AdmissionRequest, { cluster }: PasswordContext): Promise<void> {
  // The mutator passes over a dry run, so its password is checked here.
  const judged = isDryRun(request) ? rehearsalOf(request) : request;
  if (isDryRun(request) && needsHashing(judged)) await checkPassword(secretOf(judged), cluster);
  else if (!isHashed(secretOf(judged))) throw notHashed();
}

const reads = { ...ownedReads, ...passwordReads };

export default definePlugin<typeof reads, typeof ownedWrites>({
  rules: [
    rancherRule(SECRETS, "mutate", ["CREATE", "UPDATE"], {
      scope: "Namespaced",
      timeoutSeconds: 15,
      matchConditions: [
        { name: "credentials-and-passwords", expression: `(${IS_NEW_CREDENTIAL}) || (${IS_PASSWORD})` },
      ],
    }),
    rancherRule(SECRETS, "validate", ["DELETE"], { scope: "Namespaced" }),
    rancherRule(SECRETS, "validate", ["CREATE", "UPDATE"], {
      scope: "Namespaced",
      matchConditions: [{ name: "passwords", expression: IS_PASSWORD }],
    }),
  ],
  reads,
  writes: ownedWrites,
  // The API server lets nobody update a Role whose rules they do not hold, without this.
  permissions: [{ apiGroups: ["rbac.authorization.k8s.io"], resources: ["roles"], verbs: ["escalate"] }],
  controller: { reconcile: revokeAccess },

  mutate(request, context) {
    const { operation, object, namespace } = request;
    if (isDryRun(request) || onlyDropsFinalizers(request)) return undefined;
    if (namespace === PASSWORDS_NAMESPACE) return hashPassword(request, context);
    if (operation === "CREATE" && object?.type === CLOUD_CREDENTIAL) stampCreator(secretOf(request), request);
    return undefined;
  },

  validate(request, context) {
    if (request.operation === "DELETE") return checkNotOrphaning(request, context.cluster);
    if (request.namespace !== PASSWORDS_NAMESPACE || onlyDropsFinalizers(request)) return undefined;
    return checkHashed(request, context);
  },
});
