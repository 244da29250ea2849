// node tests/api/support/on-postgres.js COMMAND... runs tests with their stores in PostgreSQL.
import { spawnSync } from "node:child_process";
import { startPostgres } from "./postgres.js";

const [program, ...args] = process.argv.slice(2);
const env = { ...process.env, SORTIE_TEST_POSTGRES: startPostgres().url };
process.on("SIGINT", () => {}); // the command gets it too, and then the server is removed
process.exitCode = spawnSync(program, args, { env, stdio: "inherit" }).status ?? 1;
