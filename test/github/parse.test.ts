import { expect, test } from "vitest";
import { commandsIn } from "../../src/github/commands/index.ts";

const exactIn = (body) => commandsIn(body).filter(({ nearMiss }) => !nearMiss);
const namesIn = (body) => commandsIn(body).map(({ command }) => command.name);

test.each([
  ["/apply", [["apply", ""]]],
  [" /Apply.", [["apply", ""]]],
  ["/latchkey apply abc1234", [["apply", "abc1234"]]],
  ["@latchkey-acme[bot] /plan", [["plan", ""]]],
  ["/latchkey", [["help", ""]]],
  ["/latchkey deploy", [["help", ""]]],
  ["Looks right.\r\n/apply  abc1234 \r\nThanks", [["apply", "abc1234"]]],
  ['/test-examples="a.yaml,dir"', [["test-examples", '"a.yaml,dir"']]],
  ["> /cancel\n\n/plan", [["plan", ""]]],
  ["```\n/cancel\n```\n/plan", [["plan", ""]]],
  ["See `this` and <code>that</code>\n/plan", [["plan", ""]]],
  [
    "/accept 1a2b it's *fine*\n/apply",
    [
      ["accept", "1a2b it's *fine*"],
      ["apply", ""],
    ],
  ],
])("%j holds a command at the start of a line", (body, expected) => {
  expect(exactIn(body).map(({ command, argument }) => [command.name, argument])).toEqual(expected);
});

test.each([
  ["the middle of a line", "please /apply"],
  ["a path", "/apply/it"],
  ["a question", "/apply?"],
  ["indented code", "    /apply"],
  ["a quote", "> /apply"],
  ["the unmarked second line of a quote", "> they wrote\n/apply"],
  ["a fence", "```sh\n/apply\n```"],
  ["a fence that a shorter one does not close", "````\n```\n/apply\n````"],
  ["a fence that the other kind does not close", "~~~\n```\n/apply"],
  ["a fence in a list item", "- ```\n/apply\n```"],
  ["a code span", "`/apply`"],
  ["a code span over several lines", "type `\n/apply\n` to go on"],
  ["a hidden comment", "<!--\n\n/apply\n-->"],
  ["a pre element", "<pre>\n\n/apply\n</pre>"],
  ["a blockquote element", "<BLOCKQUOTE>\n/apply\n</BLOCKQUOTE>"],
])("no command counts in %s", (_, body) => {
  expect(exactIn(body)).toEqual([]);
});

test.each([
  ["latchkey apply", "apply"],
  ["Latchkey apply abc1234", "apply"],
  ["`/apply abc1234`", "apply"],
  ["**/apply**", "apply"],
  ["LGTM /apply", "apply"],
  ["/aply", "apply"],
  ["/appyl", "apply"],
  ["/acept 1a2b fine", "accept"],
  ["/test_examples=a.yaml", "test-examples"],
])("%j is a near miss of /%s", (body, name) => {
  expect(commandsIn(body)).toMatchObject([{ command: { name }, nearMiss: true }]);
});

test.each([
  "/Cancel",
  "/CANCEL",
  " /cancel",
  "\t/cancel",
  "\u00a0/cancel",
  "/cancel.",
  "/cancel!!",
  "/cancel?",
  "/cancel,this breaks prod",
  "/cancel, this breaks prod",
  "/cancel—it breaks prod",
  "/ cancel",
  "/cancle",
  "/cancelled",
  "/stop",
  "/abort",
  "`/cancel`",
  "`/cancel` please",
  "Wait, `/cancel`: wrong account",
  "**/cancel**",
  "- /cancel",
  "# /cancel",
  "@author /cancel",
  "🛑 /cancel",
  "please /cancel",
  "No, /cancel",
  "This breaks prod /cancel",
  "I don't like this. /cancel",
  "I'm going to /cancel this for now",
  "Hm.\r\n/cancel",
  "> **Armed** by `reviewer`\n/cancel",
  "/latchkey cancel",
  "/latchkey stop",
  "@latchkey cancel that",
  "@latchkey please cancel",
  "latchkey cancel",
  "Latchkey, cancel!",
  "cancel",
  "Please cancel the apply, it breaks prod",
])("%j cancels", (body) => {
  expect(namesIn(body)).toEqual(["cancel"]);
});

test.each([
  "> /cancel",
  "> **Armed** by `reviewer`: the merge makes 2 operations. `/cancel` or a push disarms it.\n\nNice",
  "`/cancel` or a push disarms it.",
  "```\n/cancel\n```",
  "<!-- /cancel -->",
  "You can use `/cancel` to stop it",
  "Comment /cancel if you disagree",
  "Please don't /cancel this",
  "No need to /cancel",
  "Should we /cancel?",
  "The /cancel endpoint needs this role",
  "It serves POST /cancel",
  "See https://example.com/cancel",
  "/cancel-deploy",
  "/cancel/handler.ts",
  "/hold cancel",
  "Cancel requests go through this queue",
  "It may cancel jobs",
  "Latchkey plan looks right to me",
  "latchkey apply is what CI runs",
  "@latchkey is quick today",
  "/helm",
  "/reply",
  "/approve",
])("%j is no command", (body) => {
  expect(namesIn(body)).toEqual([]);
});
