import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import { cold, scale } from "./command-line.ts";
import { burst, untouched, warm } from "./server.ts";

const BENCHMARKS = { cold, warm, scale, untouched, burst };

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const unknown = names.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown) {
  console.error(`No benchmark is named ${unknown}. Choose from: ${Object.keys(BENCHMARKS).join(", ")}.`);
  process.exit(2);
}

const machine = `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${machine}, Node ${process.version}, load ${loadavg()[0].toFixed(1)}\n`);
console.log("| name | measure | target | result | met |\n| --- | --- | --- | --- | --- |");
for (const name of names) {
  for (const { measure, target, found, met } of await BENCHMARKS[name]()) {
    console.log(`| \`${name}\` | ${measure} | ${target} | ${found} | ${met ? "yes" : "**no**"} |`);
  }
}
