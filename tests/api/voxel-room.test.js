// The room that a route on voxels leaves: tolerance, clearance, take-offs, and rounding.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { startDaemon } from "./support/daemon.js";

let daemon;
before(async () => (daemon = await startDaemon()));
after(() => daemon.stop());

const at = (x, y, z) => ({ x, y, z });
const anchor = { lat: 51.2, lon: 4.4, amsl: 20 };
/** Two rooms, 4 m high. The door is at x = 8, from y = 6 to 7.6, and 2.4 m high. */
const boxes = [[40, 0, 0, 40, 29, 19], [40, 38, 0, 40, 49, 19], [40, 30, 12, 40, 37, 19]];
const rooms = { kind: "voxels", size: [80, 50, 20], resolution: 0.2, boxes };
const across = { map: rooms, start: at(2, 2, 1.5), goal: at(14, 2, 1.5), time_limit: 120 };
const onEarth = { ...across, map: { ...rooms, anchor } };

async function plan(request) {
  const job = await daemon.run(request);
  assert.equal(job.status, "successful", JSON.stringify(job.error));
  return { ...job.result.routes[0], request: job.request };
}

const keeps = async ({ request, waypoints }, radius) =>
  (await daemon.run({ kind: "check", map: request.map, waypoints, vehicle: { radius } })).result.valid;
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
const shortestLeg = ({ waypoints }) => Math.min(...waypoints.slice(1).map((to, i) => distance(waypoints[i], to)));

for (const planner of ["search", "qlearning", "dqn"])
  test(`${planner}: clearance takes the middle of a door, from the same grid path`, async () => {
    const request = { ...across, planner, options: { cells: true, ...(planner === "qlearning" && { episodes: 5 }) } };
    const [short, centred] = [await plan(request), await plan({ ...request, objectives: ["clearance"] })];
    assert.deepEqual([await keeps(short, 0.45), await keeps(centred, 0.68)], [false, true]);
    assert.deepEqual([centred.cells, centred.grid_length], [short.cells, short.grid_length]);
    assert.ok(centred.length < 1.25 * short.length && centred.waypoints.length <= 5 && shortestLeg(centred) > 0.4);
  });

test("the objective follows from the map, and others are refused", async () => {
  assert.deepEqual((await plan(across)).request.objectives, ["length"]);
  assert.deepEqual((await plan(onEarth)).request.objectives, ["clearance"]);
  for (const objectives of [["energy"], ["length", "clearance"]])
    assert.equal((await daemon.call("POST", "/v1/jobs", { ...across, objectives })).body.pointer, "/objectives");
});

test("clearance gives way to the limits", async () => {
  const short = await plan({ ...onEarth, objectives: ["length"] });
  const bounded = await plan({ ...onEarth, limits: { max_length: short.length + 0.4 } });
  assert.ok(bounded.length > short.length && bounded.length <= short.length + 0.4);
  assert.equal((await plan({ ...onEarth, limits: { max_waypoints: 3 } })).waypoints.length, 3);
  assert.ok(await keeps(await plan({ ...onEarth, vehicle: { max_turn: 40, min_leg: 0.5 } }), 0.5));
  const { duration } = await plan(onEarth);
  await plan({ ...onEarth, limits: { max_duration: duration + 1 } });
});

test("tolerance widens the radius, and a failure names the value that passes", async () => {
  assert.ok(await keeps(await plan({ ...across, vehicle: { tolerance: 0.3 } }), 0.65));
  const { error } = await daemon.run({ ...across, vehicle: { tolerance: 0.6 } });
  assert.deepEqual([error.code, error.cause, error.pointer], ["no_route", "tolerance", "/vehicle/tolerance"]);
  assert.equal(error.passing_tolerance, 0.45);
  const limits = { max_length: (await plan(across)).length + 0.1 };
  const tooLong = (await daemon.run({ ...across, limits, vehicle: { tolerance: 0.4 } })).error;
  assert.equal(tooLong.cause, "tolerance");
  await plan({ ...across, limits, vehicle: { tolerance: tooLong.passing_tolerance } });
});

test("near a point that is closer, the tolerance is what is there", async () => {
  const ends = { start: at(0.36, 0.36, 3.6), via: [at(7.6, 2, 1)], goal: at(15.6, 9.6, 0) };
  const route = await plan({ ...across, ...ends, vehicle: { tolerance: 0.4 } });
  const atDoor = route.waypoints.filter(({ x, y }) => y > 5 && Math.abs(x - 8) < 3);
  assert.ok(await keeps({ ...route, waypoints: [atDoor[0], ...atDoor] }, 0.75));
});

test("on the Earth a take-off and a landing are 1.2 m high, where there is room", async () => {
  const tops = async (map) => {
    const { waypoints } = await plan({ map, start: at(2, 2, 0), goal: at(6, 3, 0), objectives: ["length"] });
    return [waypoints[1].z, waypoints.at(-2).z];
  };
  assert.deepEqual(await tops(onEarth.map), [1.2, 1.2]);
  assert.deepEqual(await tops(rooms), [0.35, 0.35]);
  const [low, high] = await tops({ ...onEarth.map, boxes: [[0, 0, 6, 15, 20, 6]] });
  assert.ok(low < 0.85 && high === 1.2);
});

test("routes at their limits on turns and slopes can be exported", async () => {
  for (let i = 0; i < 12; i++) {
    const vehicle = { radius: 0.1, max_turn: 15 + 5 * i, max_climb: 12 + 2 * i };
    const route = await plan({ ...onEarth, objectives: ["length"], vehicle, via: [at(3 + i / 5, 2.5, 3.5)] });
    assert.equal((await daemon.call("GET", `/v1/routes/${route.id}/export?format=plan`)).status, 200);
  }
});

test("the zone that blocks a point, or the way, is named", async () => {
  const circle = (name, x, y) => ({ name, center: { x, y }, radius: 1 });
  const zones = [circle("Desk", 4, 8), circle("Door", 8, 6.8), circle("Shelf", 12, 8)];
  const closed = (await daemon.run({ ...across, zones })).error;
  assert.deepEqual([closed.code, closed.cause, closed.zone], ["no_route", "zone", 1]);
  assert.match(closed.detail, /without zone "Door"\./);
  const blocked = (await daemon.run({ ...across, zones, goal: at(12, 8, 2) })).error;
  assert.deepEqual([blocked.code, blocked.zone], ["goal_blocked", 2]);
  assert.match(blocked.detail, /breaks zone "Shelf"/);
});
