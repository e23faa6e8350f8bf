// Tells a hash from a password. A label that says "hashed" cannot: it stays when a new password is written beside it.
import { isUtf8 } from "node:buffer";

export const PBKDF2_BYTES = 32;

export const isBcrypt = (text: string): boolean => /^\$2[abxy]?\$\d\d\$[./A-Za-z0-9]{53}$/.test(text);

/** About one hash in a hundred million is valid UTF-8, as every typed password is. */
export const isPbkdf2 = (bytes: Buffer): boolean => bytes.length === PBKDF2_BYTES && !isUtf8(bytes);
