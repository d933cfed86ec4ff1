#!/usr/bin/env node
import module from "node:module";

// Node 22 and later can keep compiled code between runs. It only covers what is imported after this call.
(module as { enableCompileCache?: () => void }).enableCompileCache?.();

const { runProgram, reportFailure } = await import("./program.ts");
const { processShell } = await import("./shell.ts");
const shell = processShell();

// Node's own status for a crash is 1, which would read as a finding.
process.on("uncaughtException", (error) => process.exit(reportFailure(error, shell)));
// Setting the status, rather than exiting, lets piped output drain.
process.exitCode = await runProgram(process.argv.slice(2), shell);
