// One browser, one daemon and one tab for all the tests of a file, since each is costly to start.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startDaemon } from "../../api/support/daemon.js";
import { launchBrowser, openPage } from "./browser.js";

/**
 * Returns a `test` whose body gets {daemon, page}, and which fails on a console error or a request to another host.
 * `prepare` gets the suite's context, and gives the daemon's options. `flags` are Chromium's.
 */
export function browserTests(title, prepare = () => ({}), flags = []) {
  const steps = [];
  test(title, async (suite) => {
    const daemon = await startDaemon(await prepare(suite));
    let browser;
    try {
      browser = await launchBrowser(flags);
      // A quarter of the pixels, since WebGL is drawn in software.
      const page = await openPage(browser, daemon, { deviceScaleFactor: 0.5 });
      for (const { name, body } of steps)
        await suite.test(name, async () => {
          Object.assign(page, { faults: [], refusals: [] });
          await body({ daemon, page });
          assert.deepEqual(page.faults, []);
        });
    } finally {
      await browser?.close();
      await daemon.stop();
    }
  });
  return (name, body) => steps.push({ name, body });
}

/** The job that the address names, once it has ended. */
export async function shownJob({ page, daemon }, other) {
  const idOf = (url) => url.hash.match(/^#\/jobs\/([^?]+)/)?.[1];
  await page.waitForURL((url) => idOf(url) !== undefined && idOf(url) !== other?.id);
  return daemon.wait((await daemon.call("GET", `/v1/jobs/${idOf(new URL(page.url()))}`)).body);
}

/** A room 12 by 8 by 3 m, split by a wall at x = 6 that has a door at its northern end. */
export const ROOM = {
  kind: "voxels",
  size: [24, 16, 6],
  resolution: 0.5,
  boxes: [
    [0, 0, 0, 23, 15, 0],
    [12, 0, 0, 12, 10, 5],
  ],
};
export const ACROSS_THE_ROOM = { start: { x: 2, y: 2, z: 1.75 }, goal: { x: 10, y: 2, z: 1.75 } };
