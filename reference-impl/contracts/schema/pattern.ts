import { RegExpParser, type AST } from '@eslint-community/regexpp';
import { RE2JS } from 're2js';

export interface LinearPattern {
  test(text: string): boolean;
  /** Ajv tells patterns apart by this. */
  toString(): string;
}

const LAST_CODE_POINT = 0x10ffff;
const PATTERN_LENGTH = 2000;
/** Matching costs at most this many steps for each character. */
const PROGRAM_SIZE = 5000;

const parser = new RegExpParser({ ecmaVersion: 2024 });

/**
 * Compiles an ECMAScript pattern for RE2, which never backtracks. The two dialects disagree on `.`,
 * `\s`, `$` and more, so nothing is passed through: every set is spelled out as code points.
 * Throws, with the reason, for a pattern that RE2 cannot run with the same meaning.
 */
export function compilePattern(source: string): LinearPattern {
  if (source.length > PATTERN_LENGTH) throw new Error(`it exceeds the limit of ${PATTERN_LENGTH} characters`);
  const program = RE2JS.compile(translate(parser.parsePattern(source, 0, source.length, { unicode: true })));
  if (program.programSize() > PROGRAM_SIZE) throw new Error(`it exceeds the limit of ${PROGRAM_SIZE} steps`);
  return { test: (text) => program.test(text), toString: () => source };
}

function translate(node: AST.Node): string {
  switch (node.type) {
    case 'Pattern':
    case 'Group':
    case 'CapturingGroup':
      return `(?:${node.alternatives.map(translate).join('|')})`;
    case 'Alternative':
      return node.elements.map(translate).join('');
    case 'Quantifier':
      return `(?:${translate(node.element)}){${node.min},${node.max === Infinity ? '' : node.max}}`;
    case 'Character':
      return codePoint(node.value);
    case 'CharacterSet':
      return characterClass(classMembers(node), false);
    case 'CharacterClass':
      return characterClass(node.elements.map(classMembers).join(''), node.negate);
    case 'Assertion':
      if (node.kind === 'word') return node.negate ? '\\B' : '\\b';
      if (node.kind === 'start') return '\\A';
      if (node.kind === 'end') return '\\z';
      throw new Error(`a ${node.kind} needs a backtracking engine`);
    default:
      throw new Error(`a ${node.type.toLowerCase()} needs a backtracking engine`);
  }
}

function characterClass(members: string, negate: boolean): string {
  // RE2 has no syntax for an empty class.
  if (!members) return characterClass(range(0, LAST_CODE_POINT), !negate);
  return `[${negate ? '^' : ''}${members}]`;
}

function classMembers(node: AST.CharacterClassElement | AST.CharacterSet): string {
  if (node.type === 'Character') return codePoint(node.value);
  if (node.type === 'CharacterClassRange') return range(node.min.value, node.max.value);
  // These two are ASCII in both dialects.
  if (node.type === 'CharacterSet' && (node.kind === 'digit' || node.kind === 'word')) return node.raw;
  return membersOfSet(node.raw);
}

const knownSets = new Map<string, string>();

/** Asks the built-in engine, one code point at a time, what `.`, `\s` or `\p{…}` holds. */
function membersOfSet(set: string): string {
  let members = knownSets.get(set);
  if (members !== undefined) return members;
  members = '';
  const matcher = new RegExp(set, 'u');
  const holds = (point: number): boolean =>
    point <= LAST_CODE_POINT && matcher.test(String.fromCodePoint(point));
  for (let point = 0; point <= LAST_CODE_POINT; point++) {
    const first = point;
    while (holds(point)) point++;
    if (point > first) members += range(first, point - 1);
  }
  knownSets.set(set, members);
  return members;
}

function range(first: number, last: number): string {
  return `${codePoint(first)}-${codePoint(last)}`;
}

function codePoint(value: number): string {
  return `\\x{${value.toString(16)}}`;
}
