// The vehicles on the daemon's links, shown on the map as they move.
import { get } from "../lib/api.js";
import { poll } from "../lib/dom.js";
import { metres } from "../lib/format.js";
import { locate } from "./positions.js";

/** @import {Marker} from "./markers.js" */
/** @import {Viewer} from "./viewer.js" */

const STALE_AFTER_S = 5;

/** @param {{age: number}} position */
export const isStale = ({ age }) => age > STALE_AFTER_S;

/** @param {Viewer} viewer @param {Link} link @returns {Marker[]} */
function markerOf({ surface }, { name, position }) {
  const at = position && locate(surface, position);
  if (!at) return [];
  const caption = `${name}, ${isStale(position) ? "no signal" : `${metres(position.amsl)} AMSL`}`;
  return [
    {
      key: `link/${name}`,
      at,
      class: `vehicle ${isStale(position) ? "stale" : ""}`,
      symbol: "send",
      title: `Vehicle ${caption}`,
      caption,
    },
  ];
}

/** Returns a function that gives the latest links. @param {Viewer} viewer @param {Link[]} links @param {AbortSignal} signal */
export function followVehicles(viewer, links, signal) {
  const show = () =>
    viewer.markers.show(
      "vehicles",
      links.flatMap((link) => markerOf(viewer, link)),
    );
  // A position that can no longer be refreshed must not look current.
  const lost = () => links.map((link) => ({ ...link, position: link.position && { ...link.position, age: Infinity } }));
  if (links.length > 0 && viewer.surface.earth) {
    show();
    poll(1000, signal, async () => {
      links = await get("v1/links", signal).then((answer) => answer.links, lost);
      if (!signal.aborted) show();
    });
  }
  return () => links;
}
