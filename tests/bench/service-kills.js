// 200 rounds of kill -9 under load. It fails if a job is lost, failed or doubled, or the database is damaged.
import assert from "node:assert/strict";
import { postgresServer } from "../api/support/daemon.js";
import { killRounds } from "../api/support/kill-rounds.js";
import { sqlite } from "../api/support/sqlite.js";
import { row, section } from "./support/table.js";

section("Service: kill -9");
const { data, jobs } = await killRounds(200, 100);
if (!postgresServer) assert.equal(sqlite(data, "PRAGMA integrity_check; PRAGMA foreign_key_check"), "ok");
row("jobs over 200 kills, each recorded once and successful", jobs, "jobs");
