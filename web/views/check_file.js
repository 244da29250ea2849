// Checks a mission file that was made elsewhere.
import { ApiError, followJob, getAll, pathOf, send, submitJob } from "../lib/api.js";
import { openDialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { Form } from "../lib/fields.js";
import { attach } from "../lib/files.js";
import { nameOf } from "../lib/format.js";
import { go, jobAddress } from "../lib/router.js";
import { membersOf, schemaFields } from "../lib/schema.js";
import { disclosure, toast } from "../lib/widgets.js";

/** @param {File} file @param {Json} [mission] whose map, limits, radars and zones apply. Without one, the user chooses a map. */
export async function checkFile(file, mission) {
  /** @type {StoredMap[]} */
  const maps = mission ? [] : await getAll("maps");
  if (!mission && maps.length === 0) return toast("A mission is checked against a map. Add the map first.", "failed");
  const { map = maps[0].id, vehicle, limits, radars, zones } = mission ?? {};
  const form = new Form({
    kind: "check",
    name: file.name.slice(0, 200),
    map,
    vehicle,
    limits,
    radars,
    zones,
    file: await attach(file),
  });
  const content = [
    !mission &&
      form.choice(
        "/map",
        "Map",
        maps.map((stored) => [stored.id, nameOf(stored)]),
      ),
    h(
      "p",
      { class: "help" },
      mission
        ? "The limits, radars and zones on this map apply."
        : "The default limits apply. You can change them afterwards.",
    ),
    disclosure(
      "How to read the file",
      schemaFields(form, "/file", await membersOf("MissionFile"), ["text", "base64", "name"]),
    ),
  ];

  /** A file that cannot be read is put right here, and leaves no failed job behind. @param {AbortSignal} closed */
  async function submit(closed) {
    const job = await followJob(await submitJob(form.values), closed);
    if (!job.error) return go(jobAddress(job));
    await send("DELETE", pathOf("jobs", job.id));
    throw new ApiError(job.error);
  }
  return openDialog({
    title: `Check ${file.name}`,
    content,
    action: "Check",
    submit,
    submitAtOnce: mission !== undefined,
  });
}
