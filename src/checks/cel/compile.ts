import type { ASTNode } from '@marcbachmann/cel-js';
import { findFunction } from './functions';
import { decide, MACROS, truth } from './macros';
import { OPERATORS } from './operators';
import { parseCel, parseFailure } from './parse';
import {
  fail,
  int,
  isList,
  isOptional,
  LiteralMap,
  Mapping,
  none,
  noOverload,
  Opaque,
  optional,
  Unsupported,
  type Value,
} from './values';

// cel-js parses, but does not evaluate. Its evaluator takes patterns for JavaScript's, lets no built-in function be
// replaced, and has no unordered lists or two-variable macros: so it would decide some rules unlike the API server.

/** A compiled expression. */
export interface Program {
  /** The variables that it reads. */
  readonly uses: ReadonlySet<string>;
  /** Takes the variables' values in the order of their names. Throws `RuleError` or `Unsupported`. */
  run(values: Value[]): Value;
}

type Code = (slots: Value[]) => Value;

const TYPES = new Map([
  ...['bool', 'int', 'double', 'string', 'bytes', 'list', 'map', 'null_type', 'type'].map(
    (name) => [name, name] as const,
  ),
  ['google.protobuf.Duration', 'duration'],
  ['google.protobuf.Timestamp', 'timestamp'],
]);

function member(target: Value, key: Value): Value | undefined {
  if (target instanceof Mapping) return target.get(key);
  return isList(target) && typeof key === 'bigint' ? target[Number(key)] : noOverload('[]', target, key);
}

/** Once a step of a chain is optional, all later steps are. */
function select(target: Value, key: Value, lenient: boolean): Value {
  if (isOptional(target)) return target.value === undefined ? none : optional(member(target.value, key));
  const found = member(target, key);
  if (lenient) return optional(found);
  return found === undefined ? fail(`no such key: ${String(key)}`) : found;
}

class Compiler {
  readonly uses = new Set<string>();

  /** @param scope the name of each slot, innermost last */
  constructor(private readonly scope: string[]) {}

  compile(node: ASTNode): Code {
    switch (node.op) {
      case 'value': {
        const literal = node.args;
        if (ArrayBuffer.isView(literal) && /[^ -~]/.test(node.input.slice(node.start, node.end))) {
          throw new Unsupported('the parser misreads bytes that are not written in ASCII');
        }
        const isUint = typeof literal === 'object' && literal !== null && 'value' in literal;
        const value = isUint ? literal.value : ArrayBuffer.isView(literal) ? new Uint8Array(literal) : literal;
        return () => value;
      }
      case 'id':
        return this.#variable(node.args);
      case '.':
      case '.?': {
        const name = this.#qualifiedName(node);
        if (name) return this.#variable(name);
        const [target, key, lenient] = [this.compile(node.args[0]), node.args[1], node.op === '.?'];
        return (slots) => select(target(slots), key, lenient);
      }
      case '[]':
      case '[?]': {
        const [target, key] = [this.compile(node.args[0]), this.compile(node.args[1])];
        return (slots) => select(target(slots), key(slots), node.op === '[?]');
      }
      case 'list': {
        const parts = node.args.map((part) => this.compile(part));
        return (slots) => parts.map((part) => part(slots));
      }
      case 'map': {
        const parts = node.args.map(([key, value]) => [this.compile(key), this.compile(value)] as const);
        return (slots) => new LiteralMap(parts.map(([key, value]) => [key(slots), value(slots)]));
      }
      case '?:': {
        const [test, yes, no] = node.args.map((part) => this.compile(part)) as [Code, Code, Code];
        return (slots) => (truth(test(slots)) ? yes(slots) : no(slots));
      }
      case '||':
      case '&&': {
        const [parts, deciding] = [node.args.map((part) => this.compile(part)), node.op === '||'];
        return (slots) => decide(deciding, parts, (part) => part(slots));
      }
      case '!_': {
        const operand = this.compile(node.args);
        return (slots) => !truth(operand(slots));
      }
      case '-_': {
        const operand = this.compile(node.args);
        return (slots) => {
          const value = operand(slots);
          return typeof value === 'bigint' ? int(-value) : typeof value === 'number' ? -value : noOverload('-', value);
        };
      }
      case 'call':
        return node.args[0] === 'has' ? this.#has(node.args[1][0]) : this.#call(...node.args);
      case 'rcall':
        return this.#method(...node.args);
      default: {
        const [operator, left, right] = [OPERATORS[node.op], this.compile(node.args[0]), this.compile(node.args[1])];
        return (slots) => operator(left(slots), right(slots));
      }
    }
  }

  /** A dotted name that starts with no variable, such as `sets` or `google.protobuf.Duration`. */
  #qualifiedName(node: ASTNode): string | undefined {
    if (node.op === 'id') return this.scope.includes(node.args) ? undefined : node.args;
    const start = node.op === '.' && this.#qualifiedName(node.args[0]);
    return start ? `${start}.${node.args[1]}` : undefined;
  }

  #variable(name: string): Code {
    const slot = this.scope.lastIndexOf(name);
    if (slot >= 0) {
      this.uses.add(name);
      return (slots) => slots[slot] as Value;
    }
    const type = TYPES.get(name);
    if (!type) throw new Unsupported(`the name ${name} is unknown`);
    return () => new Opaque('type', type);
  }

  #has(node: ASTNode | undefined): Code {
    if (node?.op !== '.') throw new Unsupported('has() takes a field');
    const [target, key] = [this.compile(node.args[0]), node.args[1]];
    return (slots) => {
      const value = target(slots);
      const holder = isOptional(value) ? value.value : value;
      return holder !== undefined && member(holder, key) !== undefined;
    };
  }

  #call(name: string, args: readonly ASTNode[]): Code {
    const call = findFunction(name, args.length);
    const parts = args.map((part) => this.compile(part));
    return (slots) => call(parts.map((part) => part(slots)));
  }

  #method(name: string, receiver: ASTNode, args: readonly ASTNode[]): Code {
    const namespace = this.#qualifiedName(receiver);
    if (namespace) return this.#call(`${namespace}.${name}`, args);
    if ((name === 'or' || name === 'orValue') && args[0]) {
      const [first, second] = [this.compile(receiver), this.compile(args[0])];
      return (slots) => {
        const value = first(slots);
        if (!isOptional(value)) return noOverload(name, value);
        return value.value === undefined ? second(slots) : name === 'or' ? value : value.value;
      };
    }
    const [count, macro] = MACROS.get(`${name}/${args.length}`) ?? [];
    if (!count || !macro) return this.#call(name, [receiver, ...args]);

    const [target, first] = [this.compile(receiver), this.scope.length];
    this.scope.push(...args.slice(0, count).map((variable) => String(variable.args)));
    const bodies = args.slice(count).map((body) => this.compile(body));
    this.scope.length = first;
    return (slots) =>
      macro(
        target(slots),
        count,
        bodies.map((body) => (...bound) => {
          bound.forEach((value, index) => (slots[first + index] = value));
          return body(slots);
        }),
      );
  }
}

/** Compiles an expression as Kubernetes reads it. Throws `Unsupported` for one that cannot be evaluated here. */
export function compile(source: string, variables: readonly string[]): Program {
  const compiler = new Compiler([...variables]);
  try {
    return { run: compiler.compile(parseCel(source)), uses: compiler.uses };
  } catch (error) {
    const failure = parseFailure(error);
    throw failure === undefined ? error : new Unsupported(failure);
  }
}
