// Routes as dots: length across, a second objective up, and the third as colour.
import { fill, h, onResize, set, svg } from "../lib/dom.js";
import { distance, figure, metres, roundStep } from "../lib/format.js";

/** @typedef {{route: Route, class?: string, choose?: () => unknown, hover?: (over: boolean) => unknown}} Dot */

const HEIGHT = 216;
const MARGIN = { left: 44, right: 12, top: 24, bottom: 36 };

/** @param {number[]} values @param {number} from @param {number} to in pixels */
function linearScale(values, from, to) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const padding = 0.05 * (most - least) || 0.05 * Math.abs(most) || 1;
  const [low, high] = [least - padding, most + padding];
  const step = roundStep((high - low) / 3);
  const first = Math.ceil(Math.max(low, 0) / step);
  return {
    place: (/** @type {number} */ value) => from + ((value - low) / (high - low)) * (to - from),
    ticks: Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step),
    decimals: Math.max(0, -Math.floor(Math.log10(step))),
  };
}

export class ParetoPlot {
  #canvas = svg("svg", { height: HEIGHT, role: "img" });
  #key = h("div", { class: "key" });
  element = h("figure", { class: "pareto" }, this.#canvas, this.#key);
  /** @type {Dot[]} */
  #dots = [];
  /** @type {SVGElement[]} */
  #circles = [];
  /** @type {Record<string, number | null>} */
  #marked = { chosen: null, hovered: null };
  #rings = {
    hovered: svg("circle", { class: "ring hovered", r: 8 }),
    chosen: svg("circle", { class: "ring chosen", r: 6.5 }),
  };

  /** @param {boolean} hasRadars @param {AbortSignal} signal */
  constructor(hasRadars, signal) {
    this.hasRadars = hasRadars;
    onResize(this.element, signal, () => this.#draw());
  }

  /** @param {Dot[]} dots */
  show(dots) {
    this.#dots = dots;
    this.#draw();
  }

  /** @param {"chosen" | "hovered"} how @param {number | null} index */
  mark(how, index) {
    this.#marked[how] = index;
    const circle = index === null ? undefined : this.#circles[index];
    set(this.#rings[how], {
      cx: circle?.getAttribute("cx"),
      cy: circle?.getAttribute("cy"),
      visibility: circle ? null : "hidden",
    });
  }

  #draw() {
    const width = this.element.clientWidth;
    if (width === 0 || this.#dots.length === 0) return;
    const routes = this.#dots.map(({ route }) => route);
    const unitM = routes[0].length > 2000 ? 1000 : 1;
    const heights = routes.map((route) => route.mean_agl ?? 0);
    const [across, up] = [
      routes.map((route) => route.length / unitM),
      this.hasRadars ? routes.map((route) => route.exposure ?? 0) : heights,
    ];
    const [right, bottom] = [width - MARGIN.right, HEIGHT - MARGIN.bottom];
    const [x, y] = [linearScale(across, MARGIN.left, right), linearScale(up, bottom, MARGIN.top)];
    const [lowest, highest] = [Math.min(...heights), Math.max(...heights)];
    const isShaded = this.hasRadars && !this.#dots[0].class;

    this.#circles = this.#dots.map(({ route, class: style = "", choose, hover }, index) => {
      const summary = `${distance(route.length)}, exposure ${figure(route.exposure ?? 0)}, ${metres(heights[index])} above ground`;
      const listeners = { onclick: choose, onpointerenter: () => hover?.(true), onpointerleave: () => hover?.(false) };
      const circle = svg(
        "circle",
        { class: `dot ${style}`, cx: x.place(across[index]), cy: y.place(up[index]), r: 4, ...listeners },
        svg("title", {}, summary),
      );
      if (isShaded)
        circle.style.setProperty("--share", `${(100 * (heights[index] - lowest)) / (highest - lowest || 1)}%`);
      return circle;
    });
    const upTitle = this.hasRadars ? "Exposure (m)" : "Mean height above ground (m)";
    fill(
      set(this.#canvas, { width, "aria-label": `${upTitle} against length, for ${routes.length} routes` }),
      y.ticks.map((tick) => [
        svg("path", { class: "rule", d: `M${MARGIN.left} ${y.place(tick)}H${right}` }),
        svg("text", { x: MARGIN.left - 6, y: y.place(tick) + 4, "text-anchor": "end" }, tick.toFixed(y.decimals)),
      ]),
      x.ticks.map((tick) => [
        svg("path", { class: "rule", d: `M${x.place(tick)} ${MARGIN.top}V${bottom}` }),
        svg("text", { x: x.place(tick), y: bottom + 14, "text-anchor": "middle" }, tick.toFixed(x.decimals)),
      ]),
      svg("text", { class: "title", y: 12 }, upTitle),
      svg(
        "text",
        { class: "title", x: right, y: HEIGHT - 4, "text-anchor": "end" },
        `Length (${unitM > 1 ? "km" : "m"})`,
      ),
      this.#circles,
      Object.values(this.#rings),
    );
    fill(
      this.#key,
      isShaded && h("span", {}, `Mean AGL ${figure(lowest)}`, h("i", { class: "swatch ramp" }), `${figure(highest)} m`),
    );
    this.mark("chosen", this.#marked.chosen);
    this.mark("hovered", this.#marked.hovered);
  }
}
