import { definePlugin, expectShape, type AdmissionRequest, type Context } from "../../../sdk/index.ts";
import { onlyDropsFinalizers } from "../common/review.ts";
import { stampCreator } from "../common/stamp.ts";
import { rancherRule } from "../rules.ts";
import { checkNotOrphaning, ownedReads, ownedWrites, revokeAccess } from "./owned-rbac.ts";
import { checkPassword, isHashed, passwordReads, PASSWORDS_NAMESPACE, secretShape, storeHashed } from "./passwords.ts";

const SECRETS = { group: "", version: "v1", resource: "secrets" };
const CLOUD_CREDENTIAL = "provisioning.cattle.io/cloud-credential";

const IS_PASSWORD = `object != null && object.metadata.namespace == '${PASSWORDS_NAMESPACE}'`;
const IS_NEW_CREDENTIAL = `request.operation == 'CREATE' && object != null && object.type == '${CLOUD_CREDENTIAL}'`;

const secretOf = ({ object }: AdmissionRequest) => expectShape(secretShape, object, "object", 500);

async function admitPassword(request: AdmissionRequest, context: Context<typeof passwordReads>): Promise<void> {
  const secret = secretOf(request);
  if (isHashed(secret) || onlyDropsFinalizers(request)) return;
  const user = await checkPassword(secret, context.cluster);
  if (!request.dryRun) await storeHashed(secret, user, context.signal);
}

export default definePlugin({
  rules: [
    rancherRule(SECRETS, "mutate", ["CREATE", "UPDATE", "DELETE"], {
      scope: "Namespaced",
      timeoutSeconds: 15,
      matchConditions: [
        {
          name: "deletions-credentials-and-passwords",
          expression: `request.operation == 'DELETE' || (${IS_NEW_CREDENTIAL}) || (${IS_PASSWORD})`,
        },
      ],
    }),
    rancherRule(SECRETS, "validate", ["DELETE"], { scope: "Namespaced" }),
    // The mutator passes over a dry run, so its password is checked here.
    rancherRule(SECRETS, "validate", ["CREATE", "UPDATE"], {
      scope: "Namespaced",
      matchConditions: [
        { name: "dry-runs-of-passwords", expression: `has(request.dryRun) && request.dryRun && ${IS_PASSWORD}` },
      ],
    }),
  ],
  reads: { ...ownedReads, ...passwordReads },
  writes: ownedWrites,
  // The API server lets nobody update a Role whose rules they do not hold, without this.
  permissions: [{ apiGroups: ["rbac.authorization.k8s.io"], resources: ["roles"], verbs: ["escalate"] }],

  mutate(request, context) {
    const { operation, object, namespace, dryRun } = request;
    if (dryRun) return undefined;
    if (namespace === PASSWORDS_NAMESPACE) return operation === "DELETE" ? undefined : admitPassword(request, context);
    if (operation === "DELETE") return revokeAccess(request, context);
    if (operation === "CREATE" && object?.type === CLOUD_CREDENTIAL) stampCreator(secretOf(request), request);
    return undefined;
  },

  validate(request, context) {
    if (request.operation === "DELETE") return checkNotOrphaning(request, context.cluster);
    return request.dryRun && request.namespace === PASSWORDS_NAMESPACE ? admitPassword(request, context) : undefined;
  },
});
