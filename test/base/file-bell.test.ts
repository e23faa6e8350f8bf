import { mkdtemp, rename, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { FileBell } from "../../src/base/file-bell.ts";

const NEVER_MS = 3_600_000;

test("it rings for a new list, for a link that is swapped and for the end", async () => {
  const folder = await mkdtemp(join(tmpdir(), "sluice-bell-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const [file, ending] = [join(folder, "config"), new AbortController()];
  let version = 0;
  async function swap() {
    await writeFile(join(folder, `${++version}`), "same");
    await symlink(`${version}`, `${file}.new`);
    await rename(`${file}.new`, file);
  }
  await swap();
  const bell = new FileBell(10, ending.signal);
  bell.watch([file]);
  await bell.rest(NEVER_MS);

  const onRung = vi.fn();
  bell.watch([file]);
  void bell.rest(NEVER_MS).then(onRung);
  await expect.poll(() => swap().then(() => onRung.mock.calls.length)).toBe(1);

  const resting = bell.rest(NEVER_MS);
  ending.abort();
  await expect(resting).resolves.toBeUndefined();
});
