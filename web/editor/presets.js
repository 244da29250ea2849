// The kinds of vehicle, and what each means for the heights of the start and the goal.
import { segments, toast } from "../lib/widgets.js";
import { cruisingAgl } from "../map/coverage.js";
import { locate, referenceOf, zeroOf } from "../map/positions.js";

/** @import {Draft} from "./draft.js" */

const FIXED_WING = {
  speed: 20,
  climb_rate: 5,
  descent_rate: 5,
  max_turn: 60,
  max_climb: 20,
  max_descent: 20,
  min_leg: 100,
};
const ENDS = ["start", "goal"];

/** @param {Json} vehicle */
export const climbsVertically = (vehicle) => (vehicle.max_climb ?? 90) === 90;

/** Returns the height that the end had. @param {Draft} draft @param {string} end @param {Position} height */
function swapHeight(draft, end, height) {
  const reference = referenceOf(draft.values[end]) ?? "agl";
  const { [reference]: former, ...place } = draft.values[end];
  draft.put(`/${end}`, { ...place, ...height });
  return { [reference]: former };
}

/** @param {Draft} draft */
function raiseEnds(draft) {
  const { surface, values } = draft;
  const agl = cruisingAgl(values.limits);
  const low = ENDS.filter((end) => {
    const point = locate(surface, values[end]);
    const height = values[end]?.agl ?? (point ? point.z - zeroOf(surface, "agl", point) : Infinity);
    return height <= 0 || height < values.limits.min_agl;
  });
  for (const end of low) draft.raisedEnds[end] = { agl, former: swapHeight(draft, end, { agl }) };
  if (low.length > 0) toast(`A fixed wing cannot climb vertically, so the ${low.join(" and ")} moved to ${agl} m AGL.`);
}

/** Undoes raiseEnds(), but for a height that was typed since. @param {Draft} draft */
function lowerEnds(draft) {
  const { values, raisedEnds } = draft;
  const raised = ENDS.filter((end) => values[end]?.agl === (raisedEnds[end]?.agl ?? cruisingAgl(values.limits)));
  for (const end of raised) swapHeight(draft, end, raisedEnds[end]?.former ?? { agl: 0 });
  draft.raisedEnds = {};
  if (raised.length > 0) toast(`A multirotor takes off and lands, so the ${raised.join(" and ")} moved back down.`);
}

/** @param {Draft} draft */
export function presetSwitch(draft) {
  const { values, defaults } = draft;
  /** @type {Record<string, Json>} */
  const presets = {
    multirotor: Object.fromEntries(Object.keys(FIXED_WING).map((name) => [name, defaults.mission.vehicle[name]])),
    fixed_wing: FIXED_WING,
  };
  const matches = (/** @type {string} */ name) =>
    Object.entries(presets[name]).every(([member, value]) => values.vehicle[member] === value);
  const apply = (/** @type {string} */ name) => {
    if (!climbsVertically(presets[name])) raiseEnds(draft);
    else if (!climbsVertically(values.vehicle)) lowerEnds(draft);
    draft.replace("/vehicle", { ...values.vehicle, ...presets[name] });
  };
  const labels = { multirotor: "Multirotor", fixed_wing: "Fixed wing" };
  return segments("Preset", labels, Object.keys(presets).find(matches) ?? "", apply);
}
