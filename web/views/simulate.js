// Starting a simulated flight or landing.
import { openDialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { Form, row } from "../lib/fields.js";
import { nameOf, words } from "../lib/format.js";
import { startJob, whileHere } from "../lib/router.js";
import { modelChoices } from "./models.js";

/** @param {Job} mission @param {Route} route @param {StoredMap} map */
export async function simulateFlight(mission, route, map) {
  const form = new Form({ controller: "geometric", wind: { speed: 0, direction: 270, gusts: 0 } }, () => {
    model.hidden = form.values.controller !== "ddpg";
    caveat.hidden = !form.values.planner;
  });
  const model = form.choice("/model", "Model", await whileHere(modelChoices("follow")));
  const caveat = h(
    "p",
    { class: "help", hidden: true },
    "It flies from the start to the goal. Via points, zones, and limits on angles and legs do not apply.",
  );
  const knowledge = {
    "": "The map, and flies this route",
    search: "Nothing, and plans by exact search as it sees",
    dqn: "Nothing, and plans by Double DQN as it sees",
  };
  model.hidden = true;
  const content = [
    map.kind === "voxels" && mission.kind === "mission" && form.choice("/planner", "The aircraft knows", knowledge),
    caveat,
    row(form.choice("/controller", "Controller", { geometric: "Geometric", ddpg: "Learned (DDPG)" }), model),
    row(
      form.number("/wind/speed", "Wind", { unit: "m/s" }),
      form.number("/wind/direction", "From", { unit: "°" }),
      form.number("/wind/gusts", "Gusts", { unit: "m/s" }),
    ),
  ];
  /** @param {AbortSignal} closed */
  function submit(closed) {
    const { start, goal } = mission.request;
    const { radius, speed, climb_rate, descent_rate } = mission.request.vehicle;
    const vehicle = { radius, speed, climb_rate, descent_rate };
    const task = form.values.planner ? { map: map.id, start, goal, vehicle } : { route: route.id };
    const values = { ...form.values, ...(model.hidden && { model: undefined }) };
    return startJob({ kind: "flight", name: nameOf(mission), ...values, ...task }, closed);
  }
  return openDialog({ title: "Simulate the flight", content, action: "Fly", submit });
}

/** @param {string} [modelId] to begin with the learned controller and this model */
export async function simulateLanding(modelId) {
  const request = { conditions: "medium", controller: modelId ? "learned" : "predictive", model: modelId, trials: 100 };
  const form = new Form(request, () => {
    model.hidden = form.values.controller !== "learned";
  });
  const model = form.choice("/model", "Model", await whileHere(modelChoices("landing")));
  const conditions = {
    easy: "Easy: a slow pad, calm air",
    medium: "Medium: a fast pad, wind",
    hard: "Hard: strong wind, a late and noisy sensor",
  };
  model.hidden = !modelId;
  const content = [
    form.choice("/conditions", "Conditions", conditions),
    row(
      form.choice("/controller", "Controller", {
        predictive: "Predictive",
        learned: "PID, learned gains",
        fixed: "PID, fixed gains",
      }),
      model,
    ),
    row(form.number("/trials", "Landings"), form.number("/seed", "Seed", { placeholder: 1 })),
  ];
  /** @param {AbortSignal} closed */
  function submit(closed) {
    const name = `${words(form.values.controller)} landing, ${form.values.conditions}`;
    return startJob({ kind: "landing", name, ...form.values, ...(model.hidden && { model: undefined }) }, closed);
  }
  return openDialog({ title: "Simulate landings", content, action: "Simulate", submit });
}
