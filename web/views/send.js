// Getting a route to the aircraft: as a file, or over a link.
import { ApiError, download, followJob, get, pathOf, send, submitJob, withQuery } from "../lib/api.js";
import { KEEP_OPEN, openDialog } from "../lib/dialog.js";
import { fill, h, prose } from "../lib/dom.js";
import { Form, row } from "../lib/fields.js";
import { count, nameOf } from "../lib/format.js";
import { whileHere } from "../lib/router.js";
import { parametersOf } from "../lib/schema.js";
import { notice, report, toast } from "../lib/widgets.js";
import { progressBar } from "./frame.js";

export const FORMATS = {
  plan: "QGroundControl (.plan)",
  waypoints: "Mission Planner (.waypoints)",
  wpml: "DJI Pilot (.kmz)",
  kml: "Google Earth (.kml)",
  gpx: "GPX (.gpx)",
  geojson: "GeoJSON (.geojson)",
  csv: "Table (.csv)",
};
export const AUTOPILOTS = /** @type {Record<string, string>} */ ({ px4: "PX4", ardupilot: "ArduPilot" });
const FRAMES = { amsl: "Sea level", relative: "The take-off point" };
const AUTOPILOT_FRAMES = { ...FRAMES, terrain: "The ground (ArduPilot)" };

/** @param {string[]} notes */
const beforeFlying = (notes) =>
  notes.length > 0 &&
  notice(
    "warn",
    h("strong", {}, "Before you fly"),
    notes.map((note) => h("p", {}, prose(note))),
  );

/** @param {Route} route @param {StoredMap} map @param {string} title names the file */
export async function downloadRoute(route, map, title) {
  const drones = (await whileHere(parametersOf("get", "/v1/routes/{id}/export"))).drone;
  const [options, outcome] = [h("div", { class: "slot" }), h("div", { class: "stack slot" })];
  const form = new Form({ format: map.crs ? "plan" : "csv" }, (pointer) => pointer === "/format" && offerOptions());

  function offerOptions() {
    const { format } = form.values;
    const isForAutopilot = format === "plan" || format === "waypoints";
    form.values = { format, autopilot: isForAutopilot ? (format === "plan" ? "px4" : "ardupilot") : undefined };
    const aircraft = drones.enum.map((/** @type {string} */ name) => [name, name.toUpperCase()]);
    fill(outcome);
    fill(
      options,
      isForAutopilot &&
        row(
          form.choice("/autopilot", "Autopilot", AUTOPILOTS),
          form.choice("/frame", "Heights count from", AUTOPILOT_FRAMES),
        ),
      format === "wpml" &&
        row(
          form.choice("/drone", "Aircraft", aircraft, { initial: drones.default }),
          form.choice("/frame", "Heights count from", FRAMES),
        ),
    );
  }

  async function submit() {
    fill(outcome);
    const { name, notes } = await download(withQuery(`${pathOf("routes", route.id)}/export`, form.values), title);
    if (notes.length === 0) return toast(`Saved ${name}`);
    fill(outcome, notice("good", `Saved ${name}`), beforeFlying(notes));
    return KEEP_OPEN;
  }

  offerOptions();
  const offEarth =
    !map.crs &&
    notice(
      "info",
      "This map is not placed on the Earth, so only CSV can be written. Add it again with a place to get the other formats.",
    );
  return openDialog({
    title: "Download the route",
    content: [offEarth, form.choice("/format", "Format", FORMATS), options, outcome],
    action: "Download",
    submit,
  });
}

/** In the past tense, since the vehicle may hold another mission by now. @param {Job} upload */
export function uploadOutcome({ request, result: { autopilot, items, fence, notes = [] } }) {
  const fenceNote = {
    kept: "Its own fence was kept.",
    uploaded: "The zones became its fence.",
    none: "It had no fence.",
  }[String(fence)];
  const summary = `${count(items, "item")} went to ${request.link} (${AUTOPILOTS[autopilot]}), and were read back unchanged. ${fenceNote}`;
  return h(
    "div",
    { class: "stack" },
    notice("good", h("strong", {}, "The mission reached the vehicle"), h("p", {}, summary)),
    beforeFlying(notes),
  );
}

/** @param {Link} link */
const describeLink = ({ name, state, autopilot, armed }) =>
  [
    name,
    AUTOPILOTS[autopilot ?? ""],
    { waiting: "no heartbeat yet", lost: "signal lost" }[state] ?? state,
    armed && "ARMED",
  ]
    .filter(Boolean)
    .join(" · ");

/** @param {Job} mission @param {Route} route */
export async function uploadRoute(mission, route) {
  const title = "Upload to a vehicle";
  /** @type {{links: Link[]}} */
  const { links } = await whileHere(get("v1/links"));
  if (links.length === 0) {
    const command = h("code", {}, "sortie serve --link drone=udpin:0.0.0.0:14550");
    return openDialog({
      title,
      content: [
        h("p", {}, "The daemon has no link to a vehicle. Start it with one, such as:"),
        command,
        h("p", {}, "Or download a file, and load it in your ground station."),
      ],
    });
  }
  const link = (links.find(({ state }) => state === "connected") ?? links[0]).name;
  const form = new Form({ kind: "upload", name: `Upload of ${nameOf(mission).slice(0, 190)}`, route: route.id, link });
  const outcome = h("div", { class: "slot" });

  /** @param {AbortSignal} closed */
  async function submit(closed) {
    const progress = progressBar();
    progress.show("Uploading…");
    fill(outcome, progress.element);
    try {
      const started = await submitJob(form.values);
      const cancel = () => send("POST", `${pathOf("jobs", started.id)}/cancel`).catch(report);
      if (closed.aborted) return cancel();
      closed.addEventListener("abort", cancel);
      const job = await followJob(started, closed).finally(() => closed.removeEventListener("abort", cancel));
      if (!job.result) throw new ApiError(job.error ?? { code: "dismissed", detail: "The upload was cancelled." });
      fill(outcome, uploadOutcome(job));
      return KEEP_OPEN;
    } finally {
      progress.element.remove();
    }
  }

  const content = [
    form.choice(
      "/link",
      "Link",
      links.map((each) => [each.name, describeLink(each)]),
    ),
    form.choice("/frame", "Heights count from", AUTOPILOT_FRAMES),
    form.check("/replace_fence", "Replace the vehicle's fence with the mission's zones"),
    form.check("/force", "Force it, even if the vehicle is armed or far from the start"),
    h("p", { class: "help" }, "This replaces the mission on the vehicle. It never arms or starts it."),
    outcome,
  ];
  return openDialog({ title, content, action: "Upload", submit });
}
