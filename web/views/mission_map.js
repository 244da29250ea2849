// The map of a stored mission, with what was asked for drawn on it.
import { get, pathOf } from "../lib/api.js";
import { cruisingAgl, radarCoverage } from "../map/coverage.js";
import { drawMission, pointsOf } from "../map/mission.js";
import { openViewer } from "../map/viewer.js";

/** @param {Job} job @param {AbortSignal} signal @param {Point[]} [points] to show, beside the mission's own */
export async function openMission({ request }, signal, points = []) {
  const viewer = await openViewer(await get(pathOf("maps", request.map), signal), signal);
  const [start, goal] = [points[0], points.at(-1)];
  drawMission(viewer, request.kind === "check" ? { ...request, start, goal } : request);
  radarCoverage(viewer, cruisingAgl(request.limits), signal)(request.radars ?? []);
  viewer.reveal([...pointsOf(viewer, request), ...points]);
  return viewer;
}
