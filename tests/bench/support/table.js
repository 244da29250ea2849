// Rows of the table that `make bench` prints, laid out as tests/support/bench.c does.
const short = (value) => String(Number(value.toPrecision(4)));

export const section = (title) => console.log(`\n${title}`);

/** peer is {name, value, moreIsBetter}, measured in the same run and unit. */
export function row(what, ours, unit, peer) {
  const ratio = peer && (peer.moreIsBetter ? ours / peer.value : peer.value / ours);
  const beside = peer ? ` ${peer.name}: ${short(peer.value)} (${ratio.toFixed(2)}x)` : "";
  console.log(`  ${what.padEnd(62)} ${short(ours).padStart(10)} ${unit.padEnd(10)}${beside}`.trimEnd());
}

export const quantile = (values, fraction) =>
  [...values].sort((a, b) => a - b)[Math.floor(fraction * (values.length - 1))];

/** The median of several runs, in milliseconds. */
export async function timed(action, runs = 5) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const began = performance.now();
    await action(run);
    times.push(performance.now() - began);
  }
  return quantile(times, 0.5);
}
