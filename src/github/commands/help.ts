import type { Command } from "./command.ts";

export const help: Command = {
  name: "help",
  usage: "/help",
  summary: "Lists these commands.",
  canAct: () => true,
  run: async ({ commands }) => ({ reply: { template: "help", data: { commands } } }),
};
