import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { startDaemon } from "./support/daemon.js";

let daemon;
before(async () => (daemon = await startDaemon()));
after(() => daemon.stop());

const routeOf = async (request) => (await daemon.run(request)).result.routes[0].id;

for (const resolution of [0.1, 0.2, 0.4])
  test(`the radius advised for a gap of ${resolution} m is flown with no collision`, async () => {
    const map = { kind: "voxels", size: [40, 30, 20], resolution, boxes: [[20, 0, 0, 20, 19, 19], [20, 21, 0, 20, 29, 19]] };
    const request = { map, start: { voxel: [8, 8, 8] }, goal: { voxel: [32, 8, 12] } };
    const radius = (await daemon.run(request)).error.passing_radius;
    const route = await routeOf({ ...request, vehicle: { radius } });
    const flight = await daemon.run({ kind: "flight", route });
    assert.equal(flight.result.outcome, "arrived", flight.result.detail);
    assert.ok(flight.request.quadrotor.body_radius < radius && flight.request.quadrotor.mass < 0.3);
    assert.deepEqual((await daemon.run(flight.request)).result.track, flight.result.track);
    const large = await daemon.run({ kind: "flight", route, quadrotor: { arm: 0.23 } });
    assert.equal(large.result.outcome, "collided");
  });

test("a checked route is flown with its holds and speeds", async () => {
  const map = { kind: "voxels", size: [40, 9, 9] };
  const waypoints = [{ x: 2, hold: 2 }, { x: 7, hold: 20, speed: 3 }, { x: 37, hold: 4 }].map((point) => ({ y: 4, z: 4, ...point }));
  const route = await routeOf({ kind: "check", map, waypoints });
  const { outcome, track, max_speed } = (await daemon.run({ kind: "flight", route })).result;
  assert.equal(outcome, "arrived");
  for (const { x, hold } of waypoints) {
    const seconds = 0.02 * track.filter((sample) => Math.abs(sample.x - x) < 0.1).length;
    assert.ok(Math.abs(seconds - hold) < 1.5, `${seconds} s at ${x}`);
  }
  assert.ok(track.every(({ x, speed }) => x > 7 || speed < 1.1));
  assert.ok(Math.abs(max_speed - 3) < 0.1);
  assert.ok((await daemon.run({ kind: "flight", route, vehicle: { speed: 2 } })).result.max_speed < 2.1);
});
