// How the page reads what is typed. editor.test.js tries the same in its fields.
import assert from "node:assert/strict";
import { test } from "node:test";
import { readNumber, readPlace } from "../../web/lib/numbers.js";

test("a number is read with a point or a comma, and refused where it could be two numbers", () => {
  const read = {
    "30,5": 30.5,
    " 30.5 ": 30.5,
    "−3": -3,
    "0,125": 0.125,
    ".5": 0.5,
    "1e-3": 0.001,
    "1234,567": 1234.567,
  };
  for (const [text, value] of Object.entries(read)) assert.equal(readNumber(text), value, text);
  for (const text of [
    "1,200",
    "1,200.5",
    "1.200,5",
    "1 200",
    "100 ft",
    "3-4",
    "0x10",
    "1e999",
    "Infinity",
    "-",
    "1,2,3",
  ])
    assert.throws(() => readNumber(text), RangeError, text);
});

test("a pair is read in the forms that maps and receivers give", () => {
  for (const text of [
    "46.52, 8.90",
    "46.52,8.9",
    "46.52 8.90",
    "46.52\t8.90\n",
    "(46.52, 8.9)",
    "46,52; 8,90",
    "46,52 8,90",
    "46,52, 8,90",
    "46.52° N, 8.90° E",
    "8.9e 46.52n",
    `46°31'12"N 8°54'00.0"E`,
    "46°31′12″N, 8°54′0″E",
    "N 46 31.2 E 008 54.0",
    "N46°31,2' E8°54'",
    "46:31:12 8:54:00",
  ])
    for (const axis of [0, 1]) assert.deepEqual(readPlace(text, axis, true), [46.52, 8.9], text);
  assert.deepEqual(readPlace("0°30'S 70°15'W", 0, true), [-0.5, -70.25]);
  assert.deepEqual(readPlace("-0°30', −70.25", 0, true), [-0.5, -70.25]);
  assert.deepEqual(readPlace("25.6, -4", 1, false), [25.6, -4]);
});

test("one coordinate stays in its field, and what is doubtful is refused", () => {
  for (const text of ["46,52", "46,520", "46°31.2'", "46° 31,2 N", "46 31 12 N"])
    assert.deepEqual(readPlace(text, 0, true), [46.52, undefined], text);
  for (const text of [
    "46 31.2",
    "46,52,8",
    "46.52, 8.9, 500",
    "46.52,8,500",
    "46°61'",
    "46.5°31'",
    "-46S",
    "8.9E",
    "46N 47N",
    "91",
    "46, 181",
  ])
    assert.throws(() => readPlace(text, 0, true), RangeError, text);
  for (const text of ["1,200", "1,200.5", "1 200", "10,20,30", "46°"])
    assert.throws(() => readPlace(text, 0, false), RangeError, text);
});
