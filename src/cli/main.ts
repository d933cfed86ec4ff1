import { EXIT } from "../report/verdict.ts";
import { reportFailure, runProgram } from "./program.ts";
import { processShell } from "./shell.ts";

const shell = processShell();

// Node's own status for a crash is 1, which would read as a finding.
process.on("uncaughtException", (error) => process.exit(reportFailure(error, shell)));
// If the program is left waiting for something that never happens, Node ends with this status. It is not set at once,
// because Commander's `help` ends with whatever is set.
process.once("beforeExit", () => {
  process.exitCode ??= EXIT.couldNotRun;
});
void runProgram(process.argv.slice(2), shell).then((status) => {
  // Setting the status, rather than exiting, lets piped output drain.
  process.exitCode = status;
});
