// Runs the TextMate grammar in the engine that VS Code uses.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const at = (path) => new URL(`../../../${path}`, import.meta.url);
const read = (path) => readFileSync(at(path), "utf8");
const captured = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

const [{ scopeName, path }] = JSON.parse(read("packaging/editor/package.json")).contributes.grammars;
await oniguruma.loadWASM(readFileSync(at("node_modules/vscode-oniguruma/release/onig.wasm")));
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => textmate.parseRawGrammar(read(`packaging/editor/${path}`), path),
}).loadGrammar(scopeName);

/** Each token that has a scope, as [text, innermost scope]. */
function tokens(source) {
  let state = textmate.INITIAL;
  return source.split("\n").flatMap((line) => {
    const result = grammar.tokenizeLine(line, state);
    state = result.ruleStack;
    return result.tokens
      .filter(({ scopes }) => scopes.length > 1)
      .map((token) => [line.slice(token.startIndex, token.endIndex), token.scopes.at(-1)]);
  });
}

const KEYWORD = /^(keyword|storage|support\.type|(constant|variable)\.language)/;
const keywordsIn = (source) =>
  tokens(source)
    .filter(([text, scope]) => /^\w/.test(text) && KEYWORD.test(scope))
    .map(([text]) => text);

test("the grammar knows every keyword of the language", () => {
  // The parser has no table of them: a keyword is any word that it quotes alone.
  const parser = readdirSync(at("core/syntax"))
    .filter((file) => file.startsWith("parse"))
    .flatMap((file) => captured(read(`core/syntax/${file}`), /"([a-z_]+)"/g));
  const literals = captured(read("core/compiler/check_name.c"), /\{"(\w+)", &\w+_type,/g);
  const values = read("docs/language.md").match(/^\| type \|.*?\n\n/ms)[0];
  const types = captured(values, /^\|(.*?)\|/gm).flatMap((cell) => captured(cell, /`([a-z]+)/g));
  const expected = new Set([...parser, ...literals, ...types, "self", "heatmap"]);
  // These are words of its messages.
  for (const word of ["column", "member"]) expected.delete(word);
  const found = new Set(keywordsIn(read("tests/system/packages/keywords.brain")));
  assert.deepEqual([...found].sort(), [...expected].sort());
});

test("a keyword is a name where the parser doesn't expect it", () => {
  for (const [source, keywords] of [
    ["field cost: int  var tree: bool", "field int var bool"],
    ["action go(from: vec, live: bool) { cost pet.cost }", "action vec bool cost"],
    ["role r = from near(ox, 9, from: at)  let best = each", "role from let"],
    ["tree t { signal  until(cost > 1) { `if`  inform } }", "tree"],
    ['tree t { say("if # not") } # else', "tree"],
    ["tree t { var n: int in 0..3 = 1  if(true) { idle } }", "tree var int in if true"],
    ["action a\naction b\n{ cost 1 }\nlet c = cost", "action action cost let"],
    ["field table: int  var record: bool  tag use  let module = keep", "field int var bool tag let"],
    ["table T { from: int, tag: bool } { use  tree }  module m  use a, b", "table int bool module use"],
    ["signal hit(by: entity) keep 5s  tree t { on(hit) { go(by, 1 - by) } }", "signal entity keep tree"],
    ["signal a keep long  signal b() keep long  signal keep", "signal keep signal keep signal"],
    ["let a = sorted(e in by where not by is ox\n  by -e.hp)", "let in where not is by"],
    ["tree t(slot: tree) { let  slot  let n = hp > 1 and true  let }", "tree tree let and true"],
  ]) {
    assert.equal(keywordsIn(source).join(" "), keywords, source);
  }
});

test("names, numbers, strings and comments are whole tokens", () => {
  const source = 'tree 见张 { `go # home`(0..1.5e3, 200ms, p2, "a\\"\\q")  idle } # "end';
  assert.deepEqual(
    tokens(source).map(([text, scope]) => `${text} ${scope.replace(/\.brain$/, "")}`),
    [
      "tree storage.type",
      "见张 entity.name.function",
      "`go # home` entity.name.function",
      "0 constant.numeric",
      ".. keyword.operator",
      "1.5e3 constant.numeric",
      "200ms constant.numeric",
      "p2 variable.other",
      '" string.quoted.double',
      "a string.quoted.double",
      '\\" constant.character.escape',
      "\\q invalid.illegal.escape",
      '" string.quoted.double',
      "idle entity.name.function",
      '# "end comment.line.number-sign',
    ],
  );
});

test("a map's keys and a let's operands are values, and a module's node is one name", () => {
  const source = "let m = {a: b}  tree t { let c = d > e  set(m, {f: g})  pack.howl  defer { h } }";
  const named = (wanted) =>
    tokens(source)
      .filter(([, scope]) => scope === wanted)
      .map(([text]) => text)
      .join(" ");
  assert.equal(named("variable.other.brain"), "a b c d e m f g");
  assert.equal(named("entity.name.function.brain"), "m t set pack.howl defer h");
});

test("an open quote or parenthesis spoils nothing after its tree", () => {
  assert.deepEqual(keywordsIn('tree t { say("oops\n}\nfield hp: int'), ["tree", "field", "int"]);
});

test("every declaration of the example games is found", () => {
  const files = readdirSync(at("clients/examples"), { recursive: true });
  const brains = files.filter((file) => file.endsWith(".brain"));
  assert.ok(brains.length >= 4);
  for (const game of brains) {
    const source = read(`clients/examples/${game}`);
    const found = tokens(source).filter(([, scope]) => scope === "storage.type.brain");
    const written = captured(source, /^(?: +(?=var |let ))?([a-z]+) /gm);
    assert.deepEqual(found.map(([text]) => text), written, game);
  }
});
