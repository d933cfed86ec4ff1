import type { Exporter } from "../export.ts";
import { SERVICES } from "../index.ts";
import type { Access } from "./inventory.ts";
import { Module } from "./module.ts";

export function loadExporters(): Promise<Exporter[]> {
  return Promise.all(SERVICES.flatMap((service) => (service.export === "not exported" ? [] : [service.export()])));
}

/** Throws an `ExportError` unless Terraform can express every entry. */
export async function terraformModule(access: Access): Promise<Module> {
  const module = new Module(access);
  for (const exporter of await loadExporters()) exporter.terraform(module);
  module.inventory.close("Terraform");
  return module;
}
