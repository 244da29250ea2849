// Reads numbers and places as people type and paste them. What could mean two things is refused with a RangeError.

const DECIMAL = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i;
const THOUSANDS_OR_DECIMAL = /^[+-]?[1-9]\d{0,2},\d{3}$/;
const PART = String.raw`(\d+(?:[.,]\d*)?)`;
const ANGLE = new RegExp(
  String.raw`^([NSEW]?) ?([+-]?)${PART}(?:(?: ?° ?|[: ])${PART}(?:(?: ?' ?|[: ])${PART} ?"?| ?'?)| ?°?) ?([NSEW]?)$`,
);
const LONGEST_PLACE = 100;

/** @param {string} text */
const plain = (text) =>
  text
    .replace(/[−–]/g, "-")
    .replace(/[º˚]/g, "°")
    .replace(/[′’‘´]/g, "'")
    .replace(/[″”“]|''/g, '"')
    .replace(/\s+/g, " ")
    .trim();

/** @param {string} digits */
const decimal = (digits) => Number(digits.replace(",", "."));

/** @param {string} text */
const isNumber = (text) => DECIMAL.test(text) && !THOUSANDS_OR_DECIMAL.test(text) && Number.isFinite(decimal(text));

/** @param {string} typed */
export function readNumber(typed) {
  const text = plain(typed);
  if (isNumber(text)) return decimal(text);
  throw new RangeError(
    THOUSANDS_OR_DECIMAL.test(text)
      ? `${text} could be ${text.replace(",", "")} or ${text.replace(",", ".")}. Write one of those.`
      : "Write one number, such as 1200 or 30.5, with no unit.",
  );
}

/** @typedef {{value: number, axis?: number}} Coordinate its axis, 0 or 1, is known if it names a hemisphere */

/** @param {string} text @returns {Coordinate | null} */
const asNumber = (text) => (isNumber(text) ? { value: decimal(text) } : null);

/** Degrees, perhaps with minutes, seconds and a hemisphere. @param {string} text @returns {Coordinate | null} */
function asAngle(text) {
  const match = text.toUpperCase().match(ANGLE);
  if (!match) return asNumber(text);
  const [, before, sign, degrees, minutes, seconds, after] = match;
  const hemisphere = before + after;
  const parts = [degrees, minutes, seconds].filter(Boolean).map(decimal);
  const isSexagesimal = parts.slice(0, -1).every(Number.isInteger) && parts.slice(1).every((part) => part < 60);
  // With nothing but spaces, 46 31.2 may as well be a pair.
  const isMarked = parts.length === 1 || hemisphere || /[°':]/.test(text);
  if ((hemisphere + sign).length > 1 || !isSexagesimal || !isMarked) return null;
  const size = parts.reduce((sum, part, index) => sum + part / 60 ** index, 0);
  return {
    value: Number(size.toFixed(10)) * (/[-SW]/.test(hemisphere + sign) ? -1 : 1),
    axis: hemisphere ? Number("EW".includes(hemisphere)) : undefined,
  };
}

/** The two coordinates, if the text splits into two in just one way.
 * @param {string} text @param {(text: string) => Coordinate | null} read */
function asPair(text, read) {
  const splits = [...text.matchAll(/ ?[,;/] ?| /g)].flatMap(({ 0: separator, index }) => {
    const halves = [text.slice(0, index), text.slice(index + separator.length)];
    const [first, second] = halves.map(read);
    const mixesMarks = text.includes(".") && halves.join("").includes(",");
    // 1,200.5 and 1 200 are likelier to be one number.
    const isDoubtful = /^[+-]?\d+$/.test(halves[0]) && [",", " "].includes(separator);
    return first && second && !mixesMarks ? [isDoubtful ? null : [first, second]] : [];
  });
  return splits.length === 1 ? splits[0] : null;
}

/**
 * Reads the field of one coordinate, which may hold both. Gives [latitude, longitude] or [x, y], perhaps with a gap.
 * @param {string} typed @param {number} axis the field's own @param {boolean} geographic
 * @returns {(number | undefined)[]}
 */
export function readPlace(typed, axis, geographic) {
  const text = plain(typed).replace(/^[([] ?(.*?) ?[)\]]$/, "$1");
  const read = geographic ? asAngle : asNumber;
  const single = read(text);
  const found = single
    ? [{ value: single.value, axis: single.axis ?? axis }]
    : text.length <= LONGEST_PLACE && asPair(text, read);
  if (!found)
    throw new RangeError(
      geographic
        ? "Write degrees as 46.52 or 46°31.2'N, or a latitude and a longitude as 46.52, 8.90."
        : "Write metres as 1200 or 30.5, or an x and a y as 25.6, 4.4.",
    );
  if (single && found[0].axis !== axis)
    throw new RangeError(`That is a ${axis ? "latitude" : "longitude"}, and belongs in the other field.`);
  const [lat, lon] = [0, 1].map((wanted) => found.find((each, index) => (each.axis ?? index) === wanted)?.value);
  if (!single && (lat === undefined || lon === undefined)) throw new RangeError("Give one latitude and one longitude.");
  if (geographic && (Math.abs(lat ?? 0) > 90 || Math.abs(lon ?? 0) > 180))
    throw new RangeError("A latitude is at most 90°, and a longitude at most 180°.");
  return [lat, lon];
}
