export const CLUSTER_TOOLS: string[];
export function findTool(name: string): string | undefined;
export function installTools(names: string[]): string[];
export function howToGet(names: string[]): string;
