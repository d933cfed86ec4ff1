#!/usr/bin/env node
// The executable. It runs one of the two builds of main.ts, which build.mjs describes.
import { readFileSync } from "node:fs";
import module from "node:module";
import { Script } from "node:vm";
import { withDefaultFlags } from "./optimiser.ts";

// Node 22 and later can keep the compiled code of the packages too.
(module as { enableCompileCache?: () => void }).enableCompileCache?.();

const modules = new URL("../modules/main.js", import.meta.url).href;

const SCRIPT = "script:";
const requirePackage = module.createRequire(import.meta.url);
const loaded = new Map<string, unknown>();

if (process.argv[2] === "serve" || !process.features.require_module) void import(modules);
else load(`${SCRIPT}program`);

/** Gives the script's exports. */
function runScript(name: string): unknown {
  const source = readFileSync(new URL(`${name}.js`, import.meta.url), "latin1");
  // V8 ignores a cache that another version of Node made, and compiles as usual.
  const cachedData = readFileSync(new URL(`${name}.cache`, import.meta.url));
  const script = new Script(source, { filename: `${name}.js`, cachedData });
  const own = { exports: {} };
  // It finds the worker's file, among others, from where the modules are.
  script.runInThisContext()(load, own, modules);
  return own.exports;
}

/** The `require` of the scripts. It takes `script:NAME` for another of them. */
function load(id: string): unknown {
  const run = () => (id.startsWith(SCRIPT) ? runScript(id.slice(SCRIPT.length)) : requirePackage(id));
  if (!loaded.has(id)) loaded.set(id, withDefaultFlags(run));
  return loaded.get(id);
}
