import { SourceMap, type SourceMapPayload } from "node:module";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";

/** A user's module with its own imports, compiled once so that every thread, however late it starts, runs the same code. */
export interface Bundle {
  readonly file: string;
  readonly code: string;
  readonly sourceMap: string;
  /** The files that went into it. */
  readonly inputs: readonly string[];
  /** When the packages that it imports were installed. */
  readonly packageTimes: readonly number[];
}

const nameInStacks = ({ file }: Bundle) => `${pathToFileURL(file).href}?compiled`;

export function importBundle(bundle: Bundle): Promise<{ default?: unknown }> {
  // Without a name of its own, every line of a stack would spell out the whole data URL.
  const named = `${bundle.code}\n//# sourceURL=${nameInStacks(bundle)}`;
  return import(`data:text/javascript;base64,${Buffer.from(named).toString("base64")}`) as Promise<{
    default?: unknown;
  }>;
}

/** The file and line of the user's source at which an error was thrown, or else the module's file. */
export function placeInBundle(bundle: Bundle, error: unknown): string {
  const frame = (error instanceof Error && error.stack?.split(nameInStacks(bundle))[1]) || "";
  const [, line, column] = /^:(\d+):(\d+)/.exec(frame) ?? [];
  if (!line) return bundle.file;
  const origin = new SourceMap(JSON.parse(bundle.sourceMap) as SourceMapPayload).findEntry(
    Number(line) - 1,
    Number(column) - 1,
  );
  return "originalSource" in origin
    ? `${resolve(dirname(bundle.file), origin.originalSource)}:${origin.originalLine + 1}`
    : bundle.file;
}
