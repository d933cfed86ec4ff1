import { results } from "./suites/results.ts";
import { useApp } from "./support.ts";

results(await useApp());
