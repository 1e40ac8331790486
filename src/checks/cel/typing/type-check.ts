import type { ASTNode } from '@marcbachmann/cel-js';
import { LibraryError } from '../../lib/library';
import { nearest } from '../../lib/nearest';
import { goRegex } from '../../lib/regex';
import { literalText, macroOf, textOf } from '../nodes';
import { BOOL, type Dialect, DYN, type Kind, KIND_NAMES, NUMBER, signaturesOf, STRING, type Type } from './types';

// cel-js has a type checker, but its built-in functions cannot be taken away, and each program here has other ones.

/** Why an expression cannot do what it says. */
export interface Mistake {
  readonly cause: string;
  /** The range of the source to replace, and its replacement. */
  readonly fix?: readonly [start: number, end: number, text: string];
  /** It runs, but its answer does not depend on the request as it was meant to. */
  readonly runs?: boolean;
  /** Some releases of the program take it. */
  readonly varies?: boolean;
}

/** What an unknown name stands for where it is: something with fields, a value to test, or text that lacks its quotes. */
type Role = 'holder' | 'subject' | 'text';

const own = <T>(map: Readonly<Record<string, T>>, key: string): T | undefined =>
  Object.hasOwn(map, key) ? map[key] : undefined;
const fits = ({ kind }: Type, kinds: readonly Kind[]): boolean => kind === 'dyn' || kinds.includes(kind);
const differ = (a: Type, b: Type): boolean => b.kind !== 'dyn' && !fits(a, [b.kind]);
const isTime = ({ kind }: Type): boolean => kind === 'timestamp' || kind === 'duration';

function typeOfLiteral(value: unknown): Type {
  if (value === null) return DYN;
  if (typeof value === 'string') return STRING;
  if (typeof value === 'boolean') return BOOL;
  return ArrayBuffer.isView(value) ? { kind: 'bytes' } : NUMBER;
}

/** The correction of a name that first occurs in the source at or after `from`. */
function respelling({ input }: ASTNode, from: number, name: string, meant: string | undefined): Mistake['fix'] {
  const start = input.indexOf(name, from);
  return meant === undefined || start < 0 ? undefined : [start, start + name.length, meant];
}

class TypeChecker {
  readonly mistakes: Mistake[] = [];
  /** The variables of the enclosing macros. */
  readonly #bound: string[] = [];

  constructor(private readonly dialect: Dialect) {}

  check(node: ASTNode, role: Role = 'subject'): Type {
    switch (node.op) {
      case 'value':
        return typeOfLiteral(node.args);
      case 'id':
        return this.#variable(node, node.args, role);
      case '.?':
      case '[?]':
        if (!this.dialect.optionals) this.#refuse({ cause: `${this.dialect.name} does not know .? and [?]` });
        this.check(node.args[0], 'holder');
        if (node.op === '[?]') this.check(node.args[1]);
        return DYN;
      case '.':
        return this.#member(node.args[0], node.args[1], role);
      case '[]': {
        this.check(node.args[1], 'text');
        return this.#member(node.args[0], literalText(node.args[1]), role, true);
      }
      case 'list':
      case 'map':
        for (const part of node.args.flat()) this.check(part, 'text');
        return { kind: node.op };
      case '?:': {
        this.expect(node.args[0], ['bool']);
        const [yes, no] = [this.check(node.args[1]), this.check(node.args[2])];
        return yes.kind === no.kind ? { kind: yes.kind } : DYN;
      }
      case '&&':
      case '||':
        for (const side of node.args) this.expect(side, ['bool']);
        return BOOL;
      case '!_':
        this.expect(node.args, ['bool']);
        return BOOL;
      case '-_':
        return this.expect(node.args, ['number', 'duration']);
      case 'in':
        this.#keyOf(node.args[1], this.expect(node.args[1], ['list', 'map']), literalText(node.args[0]), node.start);
        this.check(node.args[0], node.args[1].op === 'list' ? 'subject' : 'text');
        return BOOL;
      case 'call':
        return this.#call(node, node.args[0], undefined, node.args[1]);
      case 'rcall':
        return this.#method(node, ...node.args);
      default: {
        const [left, right] = node.args;
        const roleBeside = ({ op }: ASTNode): Role => (op === 'value' || op === 'id' ? 'subject' : 'text');
        return this.#operator(node, node.op, this.check(left, roleBeside(right)), this.check(right, roleBeside(left)));
      }
    }
  }

  expect(node: ASTNode, kinds: readonly Kind[]): Type {
    const type = this.check(node);
    if (fits(type, kinds)) return type;
    const wanted = kinds.map((kind) => KIND_NAMES[kind]).join(' or ');
    return this.#refuse({ cause: `${textOf(node)} is ${KIND_NAMES[type.kind]}, where ${wanted} is needed` });
  }

  #refuse(mistake: Mistake): Type {
    this.mistakes.push(mistake);
    return DYN;
  }

  #variable(node: ASTNode, name: string, role: Role): Type {
    const { variables, holderOf, name: program } = this.dialect;
    const type = this.#bound.includes(name) ? DYN : own(variables, name);
    if (type) return type;
    const holder = holderOf(name);
    const key = holder && `${holder}.${name}`;
    const meant = {
      holder: () => nearest(name, [...this.#bound, ...Object.keys(variables)]) ?? key,
      subject: () => nearest(name, this.#bound) ?? key,
      text: () => `'${name}'`,
    }[role]();
    const cause = `${program} has no variable ${name} here`;
    return this.#refuse({ cause, fix: respelling(node, node.start, name, meant) });
  }

  #member(holder: ASTNode, key: string | undefined, role: Role, isIndex = false): Type {
    const type = this.check(holder, 'holder');
    if (!fits(type, isIndex ? ['map', 'list'] : ['map'])) {
      return this.#refuse({ cause: `${textOf(holder)} is ${KIND_NAMES[type.kind]}, which has no fields` });
    }
    const field = this.#keyOf(holder, type, key, holder.end, role);
    // The gateway reads a header that is named after a dot as JSON.
    return field ?? ((isIndex && type.item) || DYN);
  }

  /** Refuses a key that a map can never have, and gives the type of one of its fixed fields. */
  #keyOf(
    holder: ASTNode,
    { fields, lowerCase }: Type,
    key: string | undefined,
    from: number,
    role?: Role,
  ): Type | undefined {
    if (key === undefined) return undefined;
    if (lowerCase && key !== key.toLowerCase()) {
      const cause = `the names in ${textOf(holder)} are in lower case, so ${key} is never there`;
      return this.#refuse({ cause, fix: respelling(holder, from, key, key.toLowerCase()) });
    }
    if (!fields || own(fields, key)) return fields?.[key];
    const cause = `${textOf(holder)} has no field ${key} in ${this.dialect.name}`;
    const fix = respelling(holder, from, key, nearest(key, Object.keys(fields)));
    // The gateway gives null for an unknown field, which can be compared but not looked into.
    return this.#refuse({ cause, fix, runs: role !== 'holder' });
  }

  #operator(node: ASTNode, operator: string, left: Type, right: Type): Type {
    const isEquality = operator === '==' || operator === '!=';
    const isComparison = isEquality || /^[<>]/.test(operator);
    if (!isComparison && (isTime(left) || isTime(right))) return DYN;
    if (differ(left, right)) {
      const cause = `${textOf(node)} has ${KIND_NAMES[left.kind]} on one side and ${KIND_NAMES[right.kind]} on the other`;
      this.#refuse({ cause, runs: isEquality });
    }
    if (isComparison) return BOOL;
    return left.kind === right.kind ? { kind: left.kind } : DYN;
  }

  #method(node: ASTNode, name: string, receiver: ASTNode, args: readonly ASTNode[]): Type {
    if (receiver.op === 'id' && this.dialect.functions.has(`${receiver.args}.${name}`)) {
      return this.#call(node, `${receiver.args}.${name}`, undefined, args);
    }
    const macro = this.dialect.functions.has(name) && macroOf(node);
    if (!macro) return this.#call(node, name, receiver, args);
    const isTest = !/^(map|filter|opt.*)$/.test(name);
    if (name.startsWith('opt')) this.check(receiver, 'holder');
    else this.expect(receiver, ['list', 'map']);
    this.#bound.push(macro.variable);
    for (const body of macro.bodies) {
      if (isTest || name === 'filter') this.expect(body, ['bool']);
      else this.check(body);
    }
    this.#bound.pop();
    return isTest ? BOOL : name.startsWith('opt') ? DYN : { kind: 'list' };
  }

  #call(node: ASTNode, name: string, receiver: ASTNode | undefined, args: readonly ASTNode[]): Type {
    const { functions, varying, compiles, name: program } = this.dialect;
    const varies = varying?.has(name);
    if (!functions.has(name)) {
      const fix = respelling(node, receiver?.end ?? node.start, name, nearest(name, [...functions]));
      if (receiver) this.check(receiver, 'holder');
      return this.#refuse({ cause: `${program} has no function ${name}`, fix, varies });
    }
    const types = [
      ...(receiver ? [this.check(receiver, 'holder')] : []),
      ...args.map((each) => this.check(each, receiver ? 'text' : 'subject')),
    ];
    if (name === 'has') return BOOL;
    if (name === 'matches') this.#pattern(args.at(-1));

    // The programs that do not compile take most functions both as f(a, b) and as a.f(b).
    const all = signaturesOf(name);
    const match = all.find(
      ({ isMethod, parameters }) =>
        (!compiles || isMethod === (receiver !== undefined)) &&
        parameters.length === types.length &&
        types.every((type, index) => fits(type, parameters[index] ?? [])),
    );
    if (match || all.length === 0) return { kind: match?.result ?? 'dyn' };
    const given = types.map(({ kind }) => KIND_NAMES[kind]);
    const on = receiver ? ` on ${given.shift()}` : '';
    return this.#refuse({
      cause: `${program} cannot call ${name}${on} with ${given.join(' and ') || 'nothing'}`,
      varies,
    });
  }

  #pattern(node: ASTNode | undefined): void {
    const pattern = node && !this.dialect.compiles && literalText(node);
    try {
      if (pattern) goRegex(pattern);
    } catch (error) {
      if (error instanceof LibraryError) throw error;
      this.#refuse({ cause: `${pattern} is not a regular expression (${(error as Error).message})` });
    }
  }
}

/** The mistakes of an expression in one program. With `result`, its value must be of one of those kinds. */
export function typeCheck(node: ASTNode, dialect: Dialect, result?: readonly Kind[]): Mistake[] {
  const checker = new TypeChecker(dialect);
  if (result) checker.expect(node, result);
  else checker.check(node);
  return checker.mistakes;
}

/** An expression with its mistakes corrected, if each of them has a correction. */
export function corrected(source: string, mistakes: readonly Mistake[]): string | undefined {
  const fixes = mistakes.flatMap(({ fix }) => (fix ? [fix] : [])).sort((a, b) => b[0] - a[0]);
  if (fixes.length < mistakes.length) return undefined;
  return fixes.reduce((text, [start, end, meant]) => text.slice(0, start) + meant + text.slice(end), source);
}
