// A Pareto set as a table that sorts by any column. One row is chosen, by click or by arrow keys.
import { fill, h, set } from "../lib/dom.js";
import { fixed } from "../lib/format.js";
import { table } from "../lib/widgets.js";

/** @typedef {{title: string, value: (route: Route, index: number) => number, format: (value: number) => string}} Measure */

/** @type {Measure[]} */
const MEASURES = [
  { title: "Route", value: (_, index) => index + 1, format: String },
  { title: "km", value: (route) => route.length / 1000, format: (value) => fixed(value, 2) },
  { title: "Exposure", value: (route) => route.exposure ?? 0, format: (value) => fixed(value, 1) },
  { title: "Mean AGL", value: (route) => route.mean_agl ?? 0, format: (value) => fixed(value, 1) },
  { title: "Points", value: (route) => route.waypoints.length, format: String },
];

/**
 * @param {Route[]} routes
 * @param {{recommended: number, hasRadars: boolean, choose: (index: number, inPassing?: boolean) => unknown, hover: (index: number | null) => unknown}} options
 */
export function routeTable(routes, { recommended, hasRadars, choose, hover }) {
  const measures = MEASURES.filter(({ title }) => hasRadars || title !== "Exposure");
  let [sortedBy, direction, chosen] = [measures[1], 1, recommended];
  const element = table(
    "Routes",
    measures.map((measure) => ({
      title: h(
        "button",
        { type: "button", onclick: () => sort(measure, measure === sortedBy ? -direction : 1) },
        measure.title,
      ),
      class: measure === measures[0] ? "" : "number",
      cell: (/** @type {Route} */ route, /** @type {number} */ index) => [
        measure.format(measure.value(route, index)),
        measure === measures[0] && index === recommended && h("span", { class: "star", title: "Recommended" }, " ★"),
      ],
    })),
    routes,
  );
  const body = element.tBodies[0];
  const rows = [...body.rows];
  const scroller = h("div", { class: "route-table" }, set(element, { role: "grid" }));

  /** @param {Measure} measure @param {number} newDirection */
  function sort(measure, newDirection) {
    [sortedBy, direction] = [measure, newDirection];
    const order = [...routes.keys()].sort(
      (a, b) => direction * (measure.value(routes[a], a) - measure.value(routes[b], b)),
    );
    fill(
      body,
      order.map((index) => rows[index]),
    );
    for (const [column, heading] of element.querySelectorAll("th").entries())
      heading.ariaSort = measures[column] !== measure ? null : direction > 0 ? "ascending" : "descending";
    scroller.scrollTop = 0;
  }

  for (const [index, row] of rows.entries()) {
    const step = (/** @type {KeyboardEvent} */ event) => {
      const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[event.key];
      if (!(next instanceof HTMLTableRowElement)) return;
      event.preventDefault();
      next.focus();
      choose(rows.indexOf(next), true);
    };
    set(row, {
      tabindex: -1,
      onclick: () => choose(index),
      onkeydown: step,
      onpointerenter: () => hover(index),
      onpointerleave: () => hover(null),
    });
  }
  sort(sortedBy, direction);

  return {
    element: scroller,
    /** @param {number} index */
    mark(index) {
      set(rows[chosen], { "aria-selected": null, tabindex: -1 });
      const { offsetTop, offsetHeight } = set(rows[(chosen = index)], { "aria-selected": true, tabindex: 0 });
      const isVisible =
        offsetTop - offsetHeight >= scroller.scrollTop &&
        offsetTop + offsetHeight <= scroller.scrollTop + scroller.clientHeight;
      if (!isVisible) scroller.scrollTop = offsetTop - scroller.clientHeight / 2;
    },
  };
}
