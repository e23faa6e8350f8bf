/**
 * A 32-bit hash. Each round takes in 16 bits alone, so that no difference between two texts passes a multiplication
 * unchanged: in hashes that take whole words, such pairs collide under every seed.
 */
export function hashText(seed: number, text: string): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) {
    hash = Math.imul(hash ^ text.charCodeAt(at), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  hash = Math.imul(hash ^ ~text.length, 0x85ebca6b);
  return hash ^ (hash >>> 13);
}
