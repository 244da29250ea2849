import { execFileSync } from "node:child_process";
import { join } from "node:path";

/** Runs a statement on a data folder's SQLite file, and returns the rows as text. */
export const sqlite = (folder, statement) =>
  execFileSync("sqlite3", ["-bail", join(folder, "sortie.db")], { input: `${statement};`, encoding: "utf8" }).trim();
