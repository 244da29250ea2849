// Holds the OpenAPI document together with what the daemon answers.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { startDaemon } from "./support/daemon.js";

let daemon, document;
before(async () => {
  daemon = await startDaemon({ args: ["--demo"] });
  document = (await daemon.call("GET", "/openapi.json")).body;
});
after(() => daemon.stop());

const resolve = (reference) => reference.split("/").slice(1).reduce((node, key) => node?.[key], document);

/** The members of a value that its schema does not describe, or requires in vain. */
function* mismatches(schema, value, path) {
  if (schema.$ref) return yield* mismatches(resolve(schema.$ref), value, path);
  if (Array.isArray(value) && schema.items && value.length) yield* mismatches(schema.items, value[0], `${path}/0`);
  if (!schema.properties || !value) return;
  for (const name of schema.required ?? []) if (!(name in value)) yield `${path}/${name} is missing`;
  for (const [name, member] of Object.entries(value)) {
    if (schema.properties[name]) yield* mismatches(schema.properties[name], member, `${path}/${name}`);
    else if (!schema.additionalProperties) yield `${path}/${name} is not described`;
  }
}
const assertFits = (name, value) => assert.deepEqual([...mismatches(document.components.schemas[name], value, name)], []);

test("every reference leads somewhere", () => {
  for (const [, reference] of JSON.stringify(document).matchAll(/"\$ref":"(.+?)"/g)) assert.ok(resolve(reference), reference);
});

test("results and errors have the members that are described", async () => {
  const { jobs } = (await daemon.call("GET", "/v1/jobs")).body;
  for (const { id } of jobs) {
    const job = await daemon.wait({ id, status: "accepted" });
    assertFits("Job", job);
    assertFits("MissionResult", job.result);
    assertFits("Map", (await daemon.call("GET", `/v1/maps/${job.request.map}`)).body);
    assertFits("Route", (await daemon.call("GET", `/v1/routes/${job.result.routes[0].id}`)).body);
  }
  const map = "demo-building";
  const waypoints = [{ x: 2, y: 2, z: 1.5 }, { x: 12, y: 2, z: 1.5 }];
  assertFits("CheckResult", (await daemon.run({ kind: "check", map, waypoints })).result);
  assertFits("FlightResult", (await daemon.run({ kind: "flight", map, waypoints })).result);
  assertFits("LandingResult", (await daemon.run({ kind: "landing", trials: 1 })).result);
  assertFits("Problem", (await daemon.run({ map, start: { voxel: [0, 0, 0] }, goal: waypoints[0] })).error);
});
