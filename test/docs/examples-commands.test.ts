import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { runSluice } from "../support/gateway.ts";

const sections = Object.fromEntries(
  [...readFileSync("docs/commands.md", "utf8").matchAll(/^## `sluice ([\w-]+)`\n(.*?)(?=^## )/gms)].map((it) =>
    it.slice(1),
  ),
);

const help = async (...command) => (await runSluice([...command, "--help"]).ended).stdout;
const flagsIn = (texts) => (texts ?? []).flatMap((text) => text.match(/(?<![\w-])--?[a-z][\w-]*/g) ?? []);

test("the commands' reference has a section for each command", async () => {
  const commands = (await help()).split("Commands:")[1].match(/(?<=^ {2})[a-z][\w-]*/gm);
  expect([...Object.keys(sections), "help"].sort()).toEqual(commands.sort());
});

test.each(Object.entries(sections))("it lists exactly the flags of %s, whose help has examples", async (name, text) => {
  const output = await help(name);
  const real = flagsIn(output.match(/^ {2}(-\w, )?--[\w-]+/gm));
  expect([...flagsIn(text.match(/^\| `[^|]+/gm)), "-h", "--help"].sort()).toEqual(real.sort());
  const examples = output.split("Examples:")[1]?.match(new RegExp(`sluice ${name}\\b[^|\\n]*`, "g"));
  expect(examples?.length).toBeGreaterThan(0);
  expect(real).toEqual(expect.arrayContaining(flagsIn(examples)));
});
