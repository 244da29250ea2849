// The verdict of a check, with each violation in a list and on the map.
import { h } from "../lib/dom.js";
import { count, distance, duration, figure, words } from "../lib/format.js";
import { notice, section } from "../lib/widgets.js";

/** @import {Viewer} from "../map/viewer.js" */

const MOST_LISTED = 200;

/** @param {number} amount */
const degrees = (amount) => `${figure(amount)}°`;

/** @type {Record<string, [string, ((amount: number) => string)?]>} */
const RULES = {
  min_agl: ["Too low", distance],
  max_agl: ["Too high above the ground", distance],
  max_amsl: ["Too high above sea level", distance],
  margin: ["Inside the side margin", distance],
  obstacle: ["Too close to an obstacle", distance],
  radar: ["Too close to radar", distance],
  max_turn: ["Turn too sharp", degrees],
  max_climb: ["Climb too steep", degrees],
  max_descent: ["Descent too steep", degrees],
  min_leg: ["Leg too short", distance],
  max_length: ["Too long", distance],
  max_duration: ["Takes too long", duration],
  max_waypoints: ["Too many waypoints", figure],
  outside_map: ["Leaves the map"],
};

/** At a zone, a check gives the stretch from one distance to another, and a flight gives the depth. @param {Omit<Violation, "leg">} violation */
export function describeViolation({ rule, amount, radar, zone, from, to }) {
  if (zone != null) {
    const extent =
      from != null && to != null ? ` for ${distance(to - from)}` : amount ? `, by ${distance(amount)}` : "";
    return `${rule === "zone" ? "Breaches" : "Too close to"} zone ${zone + 1}${extent}`;
  }
  const [what, format] = RULES[rule] ?? [words(rule)];
  return `${what}${radar == null ? "" : ` ${radar + 1}`}${format && amount ? `, by ${format(amount)}` : ""}`;
}

/** @param {Json} result of a check */
export function verdict({ valid, violations, violation_count: total = violations.length, file }) {
  return [
    valid
      ? notice("good", h("strong", {}, "The route keeps every rule."))
      : notice(
          "bad",
          h("strong", {}, count(total, "violation")),
          h("p", {}, "This route is not safe under these limits, and is neither downloaded nor uploaded."),
        ),
    file?.notes?.length > 0 &&
      notice(
        "info",
        file.notes.map((/** @type {string} */ note) => h("p", {}, note)),
      ),
  ];
}

/** @param {Viewer} viewer @param {Json} result of a check */
export function violationList(viewer, { violations, routes: [{ waypoints }], file }) {
  /** @type {Violation[]} */
  const listed = violations.slice(0, MOST_LISTED);
  const legOf = (/** @type {number} */ leg) => waypoints.slice(leg, leg + 2);
  const legs = new Set(/** @type {Violation[]} */ (violations).map(({ leg }) => leg));
  viewer.overlay.draw("faults", [{ class: "faulty", lines: [...legs].map(legOf) }]);
  viewer.markers.show(
    "faults",
    listed.map((violation, index) => ({
      key: `fault/${index}`,
      at: violation.position,
      class: "fault",
      text: `${index + 1}`,
      title: describeViolation(violation),
    })),
  );
  const items = listed.map((violation, index) => {
    const goThere = () => {
      viewer.cutAt(violation.position.z);
      viewer.frame([...legOf(violation.leg), violation.position]);
    };
    const item = file?.leg_items?.[violation.leg];
    return h(
      "li",
      {},
      h(
        "button",
        { type: "button", onclick: goThere },
        h("span", { class: "marker fault" }, index + 1),
        h("span", { class: "grow" }, describeViolation(violation)),
        h("span", { class: "muted" }, item == null ? `Leg ${violation.leg + 1}` : `To item ${item}`),
      ),
    );
  });
  return (
    items.length > 0 &&
    section(
      violations.length > items.length ? `The first ${items.length} violations` : "Violations",
      h("ol", { class: "violations" }, items),
    )
  );
}
