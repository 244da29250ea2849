// The map of a stored mission, with what was asked for drawn on it.
import { get, pathOf } from "../lib/api.js";
import { poll } from "../lib/dom.js";
import { metres } from "../lib/format.js";
import { cruisingAgl, radarCoverage } from "../map/coverage.js";
import { drawMission, pointsOf } from "../map/mission.js";
import { locate } from "../map/positions.js";
import { openViewer } from "../map/viewer.js";

/** @import {Viewer} from "../map/viewer.js" */

const STALE_AFTER_S = 5;

/** @param {Job} job @param {AbortSignal} signal @param {Point[]} [points] to show, beside the mission's own */
export async function openMission({ request }, signal, points = []) {
  const viewer = await openViewer(await get(pathOf("maps", request.map), signal), signal);
  drawMission(viewer, request);
  radarCoverage(viewer, cruisingAgl(request.limits), signal)(request.radars ?? []);
  viewer.reveal([...pointsOf(viewer, request), ...points]);
  return viewer;
}

/** Shows the vehicles on the daemon's links, as they move. @param {Viewer} viewer @param {Link[]} links @param {AbortSignal} signal */
export function followVehicles(viewer, links, signal) {
  /** @param {Link[]} latest */
  const show = (latest) => {
    const markers = latest.flatMap(({ name, position }) => {
      const at = position && locate(viewer.surface, { lat: position.lat, lon: position.lon, amsl: position.amsl });
      if (!at) return [];
      const isStale = position.age > STALE_AFTER_S;
      const caption = `${name}, ${isStale ? "no signal" : `${metres(position.amsl)} AMSL`}`;
      return [
        {
          key: `link/${name}`,
          at,
          class: `vehicle ${isStale ? "stale" : ""}`,
          symbol: /** @type {const} */ ("send"),
          title: `Vehicle ${caption}`,
          caption,
        },
      ];
    });
    viewer.markers.show("vehicles", markers);
  };
  if (links.length === 0 || !viewer.surface.earth) return;
  show(links);
  // A position that can no longer be refreshed must not look current.
  const lost = () => links.map((link) => ({ ...link, position: link.position && { ...link.position, age: Infinity } }));
  poll(1000, signal, async () => {
    links = await get("v1/links", signal).then((answer) => answer.links, lost);
    if (!signal.aborted) show(links);
  });
}
