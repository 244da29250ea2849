// A planned mission or a finished check: the map, the plot, the table and the profile, all showing one chosen route.
import { ParetoPlot } from "../charts/pareto.js";
import { profileChart } from "../charts/profile.js";
import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { distance, duration, figure, metres, nameOf, plannerName } from "../lib/format.js";
import { address, jobAddress } from "../lib/router.js";
import { badge, button, facts, linkButton, noteList, notice, report, segments } from "../lib/widgets.js";
import { followVehicles } from "../map/vehicles.js";
import { checkFile } from "./check_file.js";
import { comparePlanners } from "./compare.js";
import { downloadRoute } from "./download.js";
import { jobHeader, workspace } from "./frame.js";
import { drawnMission, openMission } from "./mission_map.js";
import { usedModel } from "./models.js";
import { routeTable } from "./route_table.js";
import { simulateFlight } from "./simulate.js";
import { uploadRoute } from "./upload.js";
import { verdict, violationList } from "./violations.js";
import { waypointTable } from "./waypoint_table.js";

/** @import {Visit} from "../lib/router.js" */

/** @param {Route} route @param {boolean} hasRadars */
const routeFacts = (route, hasRadars) =>
  facts({
    Length: distance(route.length),
    Duration: duration(route.duration),
    Waypoints: route.waypoints.length,
    Exposure: hasRadars && route.exposure != null && `${figure(route.exposure)} m`,
    "Mean AGL": route.mean_agl != null && metres(route.mean_agl),
    "Least AGL": route.min_clearance != null && metres(route.min_clearance),
  });

/** @param {Route} route */
const unsafeReturn = ({ failsafe }) =>
  failsafe?.safe === false &&
  notice(
    "warn",
    h(
      "details",
      {},
      h("summary", {}, "The default return is not safe"),
      h(
        "div",
        { class: "stack" },
        failsafe.notes.map((note) => h("p", {}, note)),
      ),
    ),
  );

/** @param {Job} job */
const planningNotes = ({ request, result: { stats } }) => [
  stats.fallback &&
    notice(
      "warn",
      h("strong", {}, "Fallback"),
      h("p", {}, `${plannerName(request.planner)} did not reach the goal, so exact search finished the mission.`),
    ),
  stats.stopped_by === "time_limit" &&
    notice("info", "The time limit ended planning. These are the best routes found by then."),
];

/** @param {Visit} visit @param {Job} job */
export async function showMission(visit, job) {
  const { signal } = visit;
  const { request, result } = job;
  /** @type {{routes: Route[], recommended?: number}} */
  const { routes, recommended = 0 } = /** @type {any} */ (result);
  const [isCheck, isSet, hasRadars] = [job.kind === "check", routes.length > 1, request.radars?.length > 0];
  const [viewer, { links }, model] = await Promise.all([
    openMission(
      job,
      signal,
      routes.flatMap((route) => route.waypoints),
    ),
    get("v1/links", signal),
    usedModel(request.options?.model, signal),
  ]);
  const map = /** @type {StoredMap} */ (viewer.map);
  let chosen = recommended;

  /** Steps made in passing leave no trail for Back. @param {number} index */
  const choose = (index, inPassing = false) =>
    location[inPassing ? "replace" : "assign"](jobAddress(job, { route: routes[index].id }));
  const hover = (/** @type {number | null} */ index) => {
    plot.mark("hovered", index);
    viewer.overlay.draw("highlight", index === null ? [] : [{ class: "hovered", lines: [routes[index].waypoints] }]);
  };
  const linked = (/** @type {number} */ index) => ({
    choose: () => choose(index),
    hover: (/** @type {boolean} */ over) => hover(over ? index : null),
  });
  const plot = new ParetoPlot(hasRadars, signal);
  const list = routeTable(routes, { recommended, hasRadars, choose, hover });
  const profile = profileChart(viewer, request, signal);
  const summary = h("div", { class: "stack" });
  const waypoints = h("div", { class: "route-table", hidden: isSet });
  const tradeOffs = h("div", { class: "trade-offs" }, plot.element, list.element);
  const tabs = segments("Show", { routes: "All routes", waypoints: "Waypoints" }, "routes", (tab) => {
    [tradeOffs.hidden, waypoints.hidden] = [tab !== "routes", tab === "routes"];
    list.mark(chosen);
  });

  visit.onMissionFile = (file) => checkFile(file, request);
  visit.onQuery = (query) => {
    const index = routes.findIndex(({ id }) => id === query.get("route"));
    const route = routes[(chosen = index < 0 ? recommended : index)];
    const title =
      isSet &&
      h(
        "h2",
        {},
        `Route ${chosen + 1} of ${routes.length}`,
        chosen === recommended && badge("busy", null, "★ Recommended"),
      );
    fill(summary, title, routeFacts(route, hasRadars), unsafeReturn(route));
    viewer.overlay.draw("chosen", [
      { class: "route", solid: true, lines: [route.waypoints] },
      { class: "waypoints", dots: true, lines: [route.waypoints.length > 150 ? [] : route.waypoints] },
    ]);
    fill(waypoints, waypointTable(viewer, route.waypoints));
    viewer.markers.show("waypoint", []);
    plot.mark("chosen", chosen);
    list.mark(chosen);
    profile.show(route).catch(report);
  };

  const disabled = !routes[0].valid;
  const actions = h(
    "div",
    { class: "actions thirds" },
    linkButton("copy", isCheck ? "Change limits" : "Edit a copy", address("plan", { from: job.id })),
    !isCheck && button("compare", "Compare", () => comparePlanners(job, map)),
    button("play", "Simulate", () => simulateFlight(job, routes[chosen], map), { disabled }),
  );
  const panel = h(
    "div",
    { class: "panel" },
    jobHeader(job, map),
    h(
      "div",
      { class: "scroller column" },
      h(
        "div",
        { class: "group" },
        isCheck ? verdict(result) : planningNotes(job),
        noteList("warn", result.notes),
        summary,
        model && h("div", { class: "whole" }, facts({ Model: model })),
        actions,
      ),
      isSet && [tabs, tradeOffs],
      result.valid === false ? violationList(viewer, drawnMission(job), result) : waypoints,
      !isCheck &&
        h(
          "p",
          { class: "group help" },
          `Planned by ${plannerName(result.planner)} in ${duration(result.stats.planning_ms / 1000)}. Every leg is verified.`,
        ),
    ),
    h(
      "footer",
      { class: "actions" },
      button(
        "download",
        "Download",
        () =>
          downloadRoute(
            routes[chosen],
            map,
            `${nameOf(job)}${isSet ? `, route ${chosen + 1}` : ""}`,
            request.vehicle.autopilot,
          ),
        { class: "button primary grow", disabled },
      ),
      button("send", "Upload to a vehicle", () => uploadRoute(job, routes[chosen]), { class: "button grow", disabled }),
    ),
  );
  visit.show("missions", nameOf(job), workspace(panel, viewer, profile.element));
  if (isSet) {
    plot.show(routes.map((route, index) => ({ route, ...linked(index) })));
    viewer.overlay.draw(
      "routes",
      routes.map((route, index) => ({ class: "other", lines: [route.waypoints], ...linked(index) })),
    );
  }
  visit.onQuery(visit.query);
  followVehicles(viewer, links, signal);
}
