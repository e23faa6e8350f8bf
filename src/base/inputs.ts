// Tells whoever listens which files and folders the process reads as its input.
import { channel } from "node:diagnostics_channel";

const inputs = channel("sluice:input");

export const noteInput = (path: string) => inputs.publish(path);

export const onInput = (listener: (path: string) => void) => inputs.subscribe((path) => listener(path as string));
