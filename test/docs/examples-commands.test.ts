import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { runSluice } from "../support/gateway.ts";

const rows = Object.fromEntries(
  [...readFileSync("docs/commands.md", "utf8").matchAll(/^\| `sluice ([\w-]+)` \|.*\|(.*)\|$/gm)].map((it) =>
    it.slice(1),
  ),
);

const help = async (...command) => (await runSluice([...command, "--help"]).ended).stdout;
const flagsIn = (texts) => (texts ?? []).flatMap((text) => text.match(/(?<![\w-])--?[a-z][\w-]*/g) ?? []);

test("the commands' reference has a row for each command", async () => {
  const commands = (await help()).split("Commands:")[1].match(/(?<=^ {2})[a-z][\w-]*/gm);
  expect([...Object.keys(rows), "help"].sort()).toEqual(commands.sort());
});

test.each(Object.entries(rows))("it lists exactly the flags of %s, whose help has examples", async (name, text) => {
  const output = await help(name);
  const real = flagsIn(output.match(/^ {2}(-\w, )?--[\w-]+/gm));
  expect([...flagsIn([text]), "-h", "--help"].sort()).toEqual(real.sort());
  const examples = output.split("Examples:")[1]?.match(new RegExp(`sluice ${name}\\b[^|\\n]*`, "g"));
  expect(examples?.length).toBeGreaterThan(0);
  expect(real).toEqual(expect.arrayContaining(flagsIn(examples)));
});
