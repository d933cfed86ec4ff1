import { expect, test } from "vitest";
import { parseCommands } from "../../src/github/commands/parse.ts";

test.each([
  ["/apply", [["apply", ""]]],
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
  expect(parseCommands(body).map(({ name, argument }) => [name, argument])).toEqual(expected);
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
  expect(parseCommands(body)).toEqual([]);
});
