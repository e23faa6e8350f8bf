// A line chart as one SVG file, with no script or font of its own.
import { type Axis, scaleOf } from "./scale.ts";

export interface Series {
  readonly name: string;
  readonly points: readonly { readonly x: number; readonly y: number; readonly hollow?: boolean }[];
}

export interface Chart {
  readonly title: string;
  readonly x: Axis;
  readonly y: Axis;
  readonly series: readonly Series[];
  readonly note?: string;
  readonly hollowMeans?: string;
}

const [WIDTH, HEIGHT] = [860, 500];
const [LEFT, RIGHT, TOP, BOTTOM] = [80, 690, 70, 420];
const MAX_MARKED_POINTS = 40;
/** Okabe and Ito's, which stay apart for colour-blind readers. */
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

/** XML has no way to spell most control characters. */
const escape = (text: string) =>
  text.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD").replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

const text = (x: number, y: number, content: string, attributes = "") =>
  `<text x="${x}" y="${y}" ${attributes}>${escape(content)}</text>`;

const line = (path: string, colour: string, width: number) =>
  `<path d="M${path}" fill="none" stroke="${colour}" stroke-width="${width}" stroke-linejoin="round"/>`;

const dot = (x: number, y: number, colour: string, hollow = false) =>
  `<circle cx="${x}" cy="${y}" r="3.5" fill="${hollow ? "#fff" : colour}" stroke="${colour}" stroke-width="1.5"/>`;

const canPlace = (value: number, { log }: Axis) => Number.isFinite(value) && (!log || value > 0);

export function drawChart(chart: Chart): string {
  const series = chart.series.map(({ name, points }) => ({
    name,
    points: points.filter(({ x, y }) => canPlace(x, chart.x) && canPlace(y, chart.y)),
  }));
  const all = series.flatMap(({ points }) => points);
  const valuesOf = (axis: "x" | "y") => all.map((point) => point[axis]);
  const across = scaleOf(chart.x, valuesOf("x"), LEFT, RIGHT);
  const up = scaleOf(chart.y, valuesOf("y"), BOTTOM, TOP);
  const middle = 'text-anchor="middle"';
  const key = chart.hollowMeans && all.some(({ hollow }) => hollow) ? chart.hollowMeans : undefined;

  const parts = [
    `<title>${escape(chart.title)}</title>`,
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`,
    text(LEFT, 30, chart.title, 'font-size="17" font-weight="bold"'),
    text(LEFT, 50, chart.note ?? "", 'font-size="11" fill="#666"'),
    ...across.ticks.flatMap(({ at, label }) => [
      line(`${at},${TOP}V${BOTTOM}`, "#e4e4e4", 1),
      text(at, BOTTOM + 18, label, middle),
    ]),
    ...up.ticks.flatMap(({ at, label }) => [
      line(`${LEFT},${at}H${RIGHT}`, "#e4e4e4", 1),
      text(LEFT - 8, at + 4, label, 'text-anchor="end"'),
    ]),
    text((LEFT + RIGHT) / 2, BOTTOM + 42, chart.x.label, middle),
    text(-(TOP + BOTTOM) / 2, 22, chart.y.label, `${middle} transform="rotate(-90)"`),
    ...series.flatMap(({ name, points }, index) => {
      const colour = COLOURS[index % COLOURS.length]!;
      const placed = points.map(({ x, y, hollow }) => ({ x: across.place(x), y: up.place(y), hollow }));
      const legendY = TOP + 8 + index * 22;
      return [
        ...(placed.length > 1 ? [line(placed.map(({ x, y }) => `${x},${y}`).join("L"), colour, 2)] : []),
        ...(placed.length > MAX_MARKED_POINTS ? [] : placed.map(({ x, y, hollow }) => dot(x, y, colour, hollow))),
        line(`${RIGHT + 16},${legendY}h18`, colour, 3),
        text(RIGHT + 40, legendY + 4, name),
      ];
    }),
    ...(key ? [dot(LEFT + 4, HEIGHT - 18, "#666", true), text(LEFT + 14, HEIGHT - 14, key, 'font-size="11"')] : []),
  ];
  const size = `width="${WIDTH}" height="${HEIGHT}" viewBox="0 0 ${WIDTH} ${HEIGHT}"`;
  const style = 'font-family="sans-serif" font-size="13" fill="#222"';
  return `<svg xmlns="http://www.w3.org/2000/svg" role="img" ${size} ${style}>\n${parts.join("\n")}\n</svg>\n`;
}
