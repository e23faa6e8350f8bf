import * as z from "zod";
import { openshiftObjects } from "../../background/openshift-defaults.ts";
import { OBJECTS } from "../objects/all.ts";
import { dashboardJson, observabilityFile } from "../objects/monitoring.ts";
import { toYaml } from "../to-yaml.ts";
import { valuesIn, valuesSchema } from "../values.ts";
import { catalogue } from "./catalogue.ts";
import { toTemplate } from "./template.ts";

const NOTICE = "Written by `npm run chart:sync` from src/install/.";

/** Each value with its default, under its description. */
function valueLines(schema: z.ZodType): string[] {
  return valuesIn(schema).flatMap(([key, value]) => {
    const inner = valueLines(value).map((line) => `  ${line}`);
    const standard: unknown = value.parse(undefined);
    if (standard === undefined) return [];
    const comment = value.description?.split("\n").map((line) => `# ${line}`) ?? [];
    return [
      ...comment,
      ...(inner.length > 0
        ? [`${key}:`, ...inner]
        : toYaml({ [key]: standard })
            .trimEnd()
            .split("\n")),
    ];
  });
}

/** The text of each file of the chart that is generated, by its path in the package. */
export async function chartFiles(): Promise<Record<string, string>> {
  const data = (value: object) => `# ${NOTICE}\n${toYaml(value, { compact: true })}`;
  const { crds, rbac } = await openshiftObjects();
  const schema = z.toJSONSchema(valuesSchema, { io: "input", target: "draft-7" });
  return {
    "deploy/chart/values.yaml": `# ${NOTICE}\n\n${valueLines(valuesSchema).join("\n")}\n`,
    "deploy/chart/values.schema.json": `${JSON.stringify({ $comment: NOTICE, ...schema }, null, 2)}\n`,
    "deploy/chart/templates/objects.yaml": `{{- /* ${NOTICE} */}}\n${toTemplate(OBJECTS)}`,
    "deploy/chart/generated/catalogue.yaml": data(await catalogue()),
    "deploy/chart/generated/openshift.yaml": data({ objects: [...crds, ...rbac] }),
    "deploy/chart/generated/alerts.yaml": `# ${NOTICE}\n${observabilityFile("alerts.yaml")}`,
    "deploy/chart/generated/dashboard.json": dashboardJson(),
  };
}
