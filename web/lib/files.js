// Files that go into a request.
import { ApiError } from "./api.js";

const LARGEST_BYTES = 32e6;

/** @param {File} file */
export const extensionOf = (file) => file.name.split(".").pop()?.toLowerCase() ?? "";

/** The API's format for each extension. @type {Record<string, string>} */
export const MISSION_FORMATS = {
  plan: "plan",
  waypoints: "waypoints",
  txt: "waypoints",
  kml: "kml",
  gpx: "gpx",
  geojson: "geojson",
  csv: "csv",
  kmz: "wpml",
  wpml: "wpml",
};

/** @type {Record<string, string>} */
export const ZONE_FORMATS = {
  geojson: "geojson",
  json: "geojson",
  kml: "kml",
  kmz: "kml",
  plan: "plan",
  txt: "fence",
  fen: "fence",
  waypoints: "fence",
};

/** @param {File} file @param {Record<string, string>} formats @returns {Promise<Json>} */
export async function attach(file, formats) {
  const format = formats[extensionOf(file)];
  const known = Object.keys(formats)
    .map((extension) => `.${extension}`)
    .join(", ");
  if (!format) throw new ApiError({ code: "invalid_request", detail: `${file.name} is none of ${known}.` });
  if (file.size > LARGEST_BYTES)
    throw new ApiError({
      code: "too_large",
      detail: `${file.name} is over ${LARGEST_BYTES / 1e6} MB. If it is a map, add it under Maps.`,
    });
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    Object.assign(reader, { onload: resolve, onerror: () => reject(reader.error) }).readAsDataURL(file);
  });
  return { format, name: file.name, base64: String(reader.result).split(",")[1] ?? "" };
}
