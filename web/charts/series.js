// Line charts on uPlot, in the theme's colours, that follow their box and the theme.
import uPlot from "../vendor/uPlot.esm.js";
import { darkTheme, fill, h, onResize, themeColour } from "../lib/dom.js";
import { figure } from "../lib/format.js";

/**
 * @typedef {object} Line
 * @property {string} label
 * @property {string} colour a name in the theme
 * @property {string} [fill]
 * @property {number[]} [dash]
 * @property {number} [width]
 * @property {boolean} [right] it is read on the second axis
 * @property {(value: number) => string} [format]
 */
/**
 * @typedef {object} ChartOptions
 * @property {string} label
 * @property {(value: number) => string} formatX
 * @property {HTMLElement} [control] stands beside the label
 * @property {Line[]} lines
 * @property {{between: [number, number], fill: string}} [band] between two lines, counted from 1
 * @property {uPlot.Scale["range"]} [range]
 * @property {uPlot.Scale["range"]} [rightRange]
 * @property {(index: number | null) => unknown} [hover]
 */
/** @typedef {(number | null)[][]} Columns */

export class SeriesChart {
  #box = h("div", { class: "plot" });
  #key = h("div", { class: "key" });
  /** @type {uPlot | null} */
  #plot = null;
  /** @type {Columns | null} */
  #columns = null;

  /** @param {ChartOptions} options @param {AbortSignal} signal */
  constructor(options, signal) {
    this.options = options;
    this.element = h(
      "figure",
      { class: "chart", "aria-label": options.label },
      h("figcaption", {}, h("h2", {}, options.label, options.control), this.#key),
      this.#box,
    );
    onResize(this.#box, signal, () =>
      this.#plot ? this.#plot.setSize({ width: this.#box.clientWidth, height: this.#box.clientHeight }) : this.#build(),
    );
    darkTheme.addEventListener("change", () => this.#build(), { signal });
    signal.addEventListener("abort", () => this.#plot?.destroy());
    this.#describe(null);
  }

  /** The first column is x. @param {Columns} columns */
  show(columns) {
    this.#columns = columns;
    this.#box.dataset.note = columns[0].length > 1 ? "" : "The curve begins with the first results.";
    if (this.#plot) this.#plot.setData(/** @type {uPlot.AlignedData} */ (columns));
    else this.#build();
  }

  /** @param {number} x */
  pointAt(x) {
    this.#plot?.setCursor({ left: this.#plot.valToPos(x, "x"), top: 0 });
  }

  /** @param {number | null} index */
  #describe(index) {
    const valueOf = (/** @type {number} */ column) => (index == null ? null : this.#columns?.[column][index]);
    const x = valueOf(0);
    const entries = this.options.lines.map(({ label, colour, dash, format = figure }, number) => {
      const [value, swatch] = [valueOf(number + 1), h("i", { class: `swatch line ${dash ? "dashed" : ""}` })];
      swatch.style.color = `var(--${colour})`;
      return h("span", {}, swatch, label, value != null && h("strong", {}, format(value)));
    });
    fill(this.#key, x != null && h("strong", {}, this.options.formatX(x)), entries);
  }

  #build() {
    const { clientWidth: width, clientHeight: height } = this.#box;
    if (!this.#columns || width === 0) return;
    const { lines, band, range, rightRange, formatX, hover } = this.options;
    const axis = (/** @type {string} */ scale, /** @type {(value: number) => string} */ format) => ({
      scale,
      stroke: themeColour("muted"),
      font: `11px ${getComputedStyle(this.#box).fontFamily}`,
      grid: { show: scale === "y", stroke: themeColour("line"), width: 1 },
      ticks: { show: false },
      values: (/** @type {uPlot} */ _, /** @type {number[]} */ ticks) => ticks.map(format),
      size: scale === "x" ? 22 : 46,
      space: scale === "x" ? 80 : 28,
    });
    const followCursor = (/** @type {uPlot} */ { cursor }) => {
      this.#describe(cursor.idx ?? null);
      hover?.(cursor.idx ?? null);
    };
    this.#plot?.destroy();
    this.#plot = new uPlot(
      {
        width,
        height,
        padding: [6, lines.some((line) => line.right) ? 0 : 20, 0, 0],
        pxAlign: 0,
        legend: { show: false },
        cursor: { y: false, points: { show: false } },
        scales: { x: { time: false }, y: range ? { range } : {}, right: rightRange ? { range: rightRange } : {} },
        axes: [
          axis("x", formatX),
          axis("y", figure),
          { ...axis("right", figure), side: 1, show: lines.some((line) => line.right) },
        ],
        series: [
          {},
          ...lines.map((line) => ({
            scale: line.right ? "right" : "y",
            stroke: themeColour(line.colour),
            fill: line.fill && themeColour(line.fill),
            fillTo: (/** @type {uPlot} */ plot) => plot.scales[line.right ? "right" : "y"].min ?? 0,
            width: line.width ?? 1.75,
            dash: line.dash,
            points: { show: false },
          })),
        ],
        bands: band ? [{ series: band.between, fill: themeColour(band.fill) }] : [],
        hooks: { setCursor: [followCursor] },
      },
      /** @type {uPlot.AlignedData} */ (this.#columns),
      this.#box,
    );
  }
}
