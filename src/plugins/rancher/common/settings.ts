import type { Read, StoredObject } from "../../../sdk/index.ts";
import { MANAGEMENT_API_VERSION } from "../rules.ts";

export interface SettingValues {
  value?: string | null;
  default?: string | null;
}

export type Setting = StoredObject & SettingValues;

export const settings: Read<Setting> = {
  apiVersion: MANAGEMENT_API_VERSION,
  kind: "Setting",
  resource: "settings",
  fields: ["value", "default"],
};

/** Empty for a Setting that does not exist. */
export function effectiveValue(setting: SettingValues | undefined): string {
  const value = setting?.value || setting?.default;
  return typeof value === "string" ? value : "";
}
