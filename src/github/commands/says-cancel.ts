// A cancel that is missed lets a merge write, and one too many costs another `/apply`. So this takes far more than
// parse.ts does, and leaves out only what cites the command, denies it or asks about it.
//
//     counts:    "/Cancel, this breaks prod"    "this breaks prod, please /cancel"    "Cancel that."
//     does not:  "> /cancel"    "don't /cancel"    "you can use `/cancel`"    "the /cancel endpoint"
import { proseOf } from "./prose.ts";

const anyOf = (words: string) => `(?:${words.replaceAll(" ", "|")})`;

const LATCHKEY = String.raw`[/@]?latchkey\S{0,40}\s+(?:please\s+)?/?`;
const CANCEL = anyOf("cancel cancell?ed cancell cancle canel cancl cacnel cnacel canecl cance");
const STOP = `(?:${CANCEL}|${anyOf("stop abort disarm")})`;
/** Not the start of a path, a file name or another bot's `/cancel-deploy`. */
const WORD_END = String.raw`(?![\w/]|[.-]\w)`;
const COMMAND = `(?:/ ?|(?=[/@])${LATCHKEY})${STOP}${WORD_END}`;

/** What people put before and after an order without changing it. */
const BEFORE = String.raw`(?:(?:${anyOf("please pls wait no oops sorry actually ok okay so stop hold on")}\b|@[\w-]+(?![\w-]))[\s,.:;!-]+){0,6}`;
const AFTER = String.raw`(?:\s+${anyOf("please pls this that it the my apply for now")}\b){0,4}\s*(?:$|[,.:;!]|[-–—]\s)`;

const ORDERS = [
  String.raw`^(?:(?:[-+]|\d+\.)\s+)?${BEFORE}${COMMAND}`,
  String.raw`(?:^|[,.:;!]\s)${BEFORE}\`${COMMAND}\`${AFTER}`,
  String.raw`^${BEFORE}\`?(?:${LATCHKEY}${STOP}|cancel)\`?${AFTER}`,
].map((pattern) => new RegExp(pattern, "i"));

const IN_CLAUSE = new RegExp(String.raw`(?:^|[\s(])(?:/|(?=[/@])${LATCHKEY})${CANCEL}${WORD_END}`, "i");
/** One of these earlier in the clause makes it talk about the command. */
const CITING = new RegExp(
  String.raw`(?:n['’]t|\b${anyOf("dont not never no if unless can could may use used using type comment via with about")})\b|\b${anyOf("the a an my your his her their get post put delete calls? route endpoint")}\s*$`,
  "i",
);
const CLAUSE_END = /(?<=[,.:;!?])\s/;
const CODE_OR_HIDDEN = /`[^`]*`|<(?:!--|code|pre).*/gi;

export function saysCancel(body: string): boolean {
  return proseOf(body).some(({ text }) => {
    const line = text.replace(/[*_]|^[\s#]+/g, "").replace(/\s+/g, " ");
    const clauses = line.replace(CODE_OR_HIDDEN, "code").split(CLAUSE_END);
    return ORDERS.some((order) => order.test(line)) || clauses.some(ordersCancel);
  });
}

function ordersCancel(clause: string): boolean {
  const found = IN_CLAUSE.exec(clause);
  return found !== null && !clause.trimEnd().endsWith("?") && !CITING.test(clause.slice(0, found.index));
}
