// The field of a height with its reference. An empty one is kept in the draft as, say, {amsl: null}.
import { h } from "../lib/dom.js";
import { field, select, valueAt } from "../lib/fields.js";
import { metres, round } from "../lib/format.js";
import { readNumber } from "../lib/numbers.js";
import { toast } from "../lib/widgets.js";
import { locate, referenceOf, zeroOf } from "../map/positions.js";
import { groundRange } from "../map/zones.js";

/** @import {Draft} from "./draft.js" */
/** @typedef {(height: number, from: string, to: string) => number} Conversion */

/** @param {Draft} draft @returns {Record<string, string>} */
const references = ({ onTerrain, surface }) =>
  onTerrain ? { agl: "AGL", amsl: "AMSL" } : surface.earth ? { z: "z", amsl: "AMSL" } : { z: "z" };

/** @param {Draft} draft @param {string} pointer @param {string} label @param {Conversion} convert @param {string} [placeholder] */
function heightField(draft, pointer, label, convert, placeholder) {
  const stored = referenceOf(valueAt(draft.values, pointer));
  const choices = { ...references(draft), ...(stored === "z" && { z: "z" }) };
  let reference = stored ?? Object.keys(choices)[0];
  const height = () => valueAt(draft.values, `${pointer}/${reference}`) ?? null;
  const store = (/** @type {string} */ text) => draft.put(`${pointer}/${reference}`, text ? readNumber(text) : null);
  const input = draft.parsed(`${pointer}/height`, height, store, { placeholder, "aria-label": label });
  const refer = (/** @type {string} */ chosen) => {
    const converted = height() === null ? null : round(convert(height(), reference, chosen), draft.onTerrain ? 1 : 4);
    delete valueAt(draft.values, pointer)?.[reference];
    reference = chosen;
    draft.put(`${pointer}/${reference}`, converted);
    input.refresh();
  };
  const choice = select(choices, reference, refer, { "aria-label": `${label} counts from` });
  const element = field(label, h("span", { class: "joined" }, input, choice), { unit: "m" });
  element.classList.add("wide");
  return element;
}

/** Another reference keeps the point where it is. @param {Draft} draft @param {string} pointer @param {string} label */
export const pointHeightField = (draft, pointer, label) =>
  heightField(draft, pointer, label, (height, _from, to) => {
    const point = locate(draft.surface, valueAt(draft.values, pointer));
    return point ? point.z - zeroOf(draft.surface, to, point) : height;
  });

/**
 * Over uneven ground no height in another reference is the same, so it takes the nearest that opens no airspace.
 * @param {Draft} draft @param {string} zonePointer @param {"floor" | "ceiling"} bound @param {string} label
 */
export function zoneHeightField(draft, zonePointer, bound, label) {
  const { surface } = draft;
  /** @type {Conversion} */
  function convert(height, from, to) {
    const zone = valueAt(draft.values, zonePointer);
    const grounds = [from, to].includes("agl") ? groundRange(surface, zone) : [0];
    if (!grounds) {
      toast(`The map has no ground under this zone, so its ${bound} was not converted. Check it.`, "failed");
      return height;
    }
    const zero = (/** @type {string} */ reference, /** @type {number} */ ground) =>
      reference === "agl" ? ground : zeroOf(surface, reference, surface.bounds.min);
    const heights = grounds.map((ground) => height + zero(from, ground) - zero(to, ground));
    const [lowest, highest] = [Math.min(...heights), Math.max(...heights)];
    const roundsUp = (bound === "ceiling") === (zone.keep !== "in");
    if (highest - lowest >= 1)
      toast(
        `The ground under this zone varies by ${metres(highest - lowest)}. Its ${bound} is now nowhere ${roundsUp ? "lower" : "higher"} than before.`,
      );
    if (highest === lowest) return highest;
    return roundsUp ? Math.ceil(round(highest, 3)) : Math.floor(round(lowest, 3));
  }
  const element = heightField(draft, `${zonePointer}/${bound}`, label, convert, "None");
  element.dataset.pointer = `${zonePointer}/${bound}`;
  return element;
}
