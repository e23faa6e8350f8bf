import { expect, test } from "vitest";
import { drawChart } from "./chart.ts";

const chartOf = (text, points) =>
  drawChart({
    title: text,
    note: text,
    x: { label: text },
    y: { label: text, log: true },
    series: [{ name: text, points }],
  });

test("text stays text", () => {
  const svg = chartOf(`</text><script>"a" & 'b'\u0000`, [{ x: 1, y: 1 }]);
  expect(svg).not.toContain("<script");
  expect(svg.split("&#60;/text&#62;&#60;script&#62;&#34;a&#34; &#38; &#39;b&#39;\uFFFD<")).toHaveLength(7);
});

test.each([
  [[]],
  [[{ x: 0, y: 1 }]],
  [
    [
      { x: 5, y: NaN },
      { x: 6, y: 0 },
      { x: 7, y: 0.2 },
    ],
  ],
])("few or missing figures still give coordinates: %j", (points) =>
  expect(chartOf("t", points)).not.toMatch(/NaN|Infinity|undefined/),
);

test("equal ratios are equal distances on a logarithmic axis", () => {
  const svg = chartOf(
    "t",
    [1, 10, 100].map((y) => ({ x: y, y })),
  );
  const [low, middle, high] = [...svg.matchAll(/cy="([\d.]+)"/g)].map((match) => Number(match[1]));
  expect(low).toBeGreaterThan(middle);
  expect(low - middle).toBeCloseTo(middle - high, 0);
});
