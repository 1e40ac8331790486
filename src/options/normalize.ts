import type { Lifecycle, Schema } from '../apis/schema';
import { count } from '../core/count';
import { fieldName, type Finding, type Location, type Severity } from '../core/finding';
import { isPlain, setOwn } from '../core/manifest';
import { atLeast, lineOf } from '../core/releases';
import { plainValue } from './constructs';
import { unknownKeyRemedy } from './nearest';
import { earlierLine, laterLine } from './own-release';
import { Refusal, readScalar, wrongType } from './scalars';

type Key = string | number;

/** What `normalize` needs to know of where the options came from. Paths spell keys as the input does. */
export interface NormalizeContext {
  /** The Kuadrant release, such as `1.5.2`. Without it, an option that some release removes only warns. */
  readonly release?: string;
  /** Whether the stack has the option `release`, beside which another `version` is refused. */
  readonly isFromFiles?: boolean;
  readonly locate: (path: readonly Key[]) => Location;
  /** How a number or boolean was written in a file, so that `1.10` stays `1.10` where text is wanted. */
  readonly spelling?: (path: readonly Key[]) => string | undefined;
}

/** Options in their one canonical form. `value` is usable only when no finding is an error. */
export interface Normalized {
  readonly value: unknown;
  readonly findings: Finding[];
}

/**
 * Checks options against a schema and returns a fresh, plain copy, with every problem found. It mends what has only
 * one reading (letter case, quoting), replaces constructs by their names and amounts, leaves out null and undefined, and fills in no defaults.
 */
export function normalize(schema: Schema, input: unknown, context: NormalizeContext): Normalized {
  const walk = new Walk(context);
  return { value: walk.visit(schema, input ?? (schema.type === 'object' ? {} : undefined)), findings: walk.findings };
}

/** Past this depth, a value almost surely contains itself. */
const MAX_DEPTH = 100;
const ANYTHING: Schema = {};

class Walk {
  readonly findings: Finding[] = [];
  /** The keys down to the current value: as the input spells them, and as the schema does. */
  private readonly written: Key[] = [];
  private readonly canonical: Key[] = [];
  private tooDeep = false;
  private readonly spelling = (): string | undefined => this.context.spelling?.(this.written);

  constructor(private readonly context: NormalizeContext) {}

  /** @param parent the section that holds this value, where a stray key of the value may belong. */
  visit(declared: Schema, input: unknown, parent?: Schema): unknown {
    if (input === undefined || input === null || this.tooDeep) return undefined;
    if (this.written.length > MAX_DEPTH) {
      this.tooDeep = true;
      return this.refuse(new Refusal(`is nested more than ${MAX_DEPTH} levels deep`, 'Does it contain itself?'));
    }
    const plain = typeof input === 'object' ? plainValue(declared, this.canonical, input) : input;
    if (plain instanceof Refusal) return this.refuse(plain);
    const schema = declared.type || declared['x-kubernetes-int-or-string'] ? declared : alternative(declared, plain);
    const value = this.read(schema, plain, parent);
    if (value instanceof Refusal) return this.refuse(value);
    if (declared['x-lifecycle']) this.lifecycle(declared['x-lifecycle'], value);
    return value;
  }

  private read(schema: Schema, input: unknown, parent: Schema | undefined): unknown {
    if (schema.type === 'object') {
      return isPlain(input) ? this.object(schema, input, parent) : notAMap(schema, input);
    }
    if (schema.type === 'array') {
      if (Array.isArray(input)) return this.list(schema, input, parent);
      return wrongType('a list', input, 'Write it as [item], or start each item with "- ".');
    }
    if (schema.type || schema['x-kubernetes-int-or-string']) return readScalar(schema, input, this.spelling);
    if (Array.isArray(input)) return this.list(schema, input, parent);
    if (isPlain(input)) return this.object(schema, input, parent);
    const isJson = typeof input === 'string' || typeof input === 'boolean' || Number.isFinite(input);
    return isJson ? input : wrongType('data that JSON can hold', input);
  }

  private list(schema: Schema, input: readonly unknown[], parent: Schema | undefined): unknown[] {
    const result: unknown[] = [];
    let given = 0;
    for (let index = 0; index < input.length; index++) {
      if (input[index] === undefined || input[index] === null) continue;
      given++;
      this.enter(index, index);
      const item = this.visit(schema.items ?? ANYTHING, input[index], parent);
      this.leave();
      if (item !== undefined) result.push(item);
    }
    this.count(given, schema.minItems, schema.maxItems, 'item', schema['x-too-many']);
    return result;
  }

  private object(schema: Schema, input: Record<string, unknown>, parent: Schema | undefined): object {
    const { properties, additionalProperties, required } = schema;
    const isOpen = !properties || schema['x-kubernetes-preserve-unknown-fields'];
    const other = additionalProperties ?? (schema.nullable ? schema : isOpen ? ANYTHING : undefined);
    const result: Record<string, unknown> = {};
    let given = 0;
    let refused: string[] | undefined;

    for (const key of Object.keys(input)) {
      const value = input[key];
      if (value === undefined) continue;
      const exact = properties !== undefined && Object.hasOwn(properties, key);
      const name = exact || other ? key : (keyInAnyCase(schema, key) ?? key);
      const field = exact || name !== key ? properties?.[name] : other;
      this.enter(key, name);
      if (!field) {
        this.refuse(new Refusal('unknown key', unknownKeyRemedy(key, schema, parent)));
      } else if (value === null && field.nullable) {
        setOwn(result, name, null);
      } else if (value !== null) {
        given++;
        if (properties && Object.hasOwn(result, name)) {
          this.refuse(new Refusal(`is given twice, the second time as "${key}"`, 'Keep one of them.'));
        }
        const mended = this.visit(field, value, schema);
        if (mended === undefined) (refused ??= []).push(name);
        else setOwn(result, name, mended);
      }
      this.leave();
    }

    for (const name of required ?? []) {
      // The API server fills in a default before it asks for required fields.
      if (Object.hasOwn(result, name) || refused?.includes(name) || properties?.[name]?.default !== undefined) continue;
      this.enter(name, name);
      this.refuse(new Refusal('is required', `Add "${name}". ${properties?.[name]?.description ?? ''}`.trim()));
      this.leave();
    }
    this.count(given, schema.minProperties, schema.maxProperties, 'key');
    return result;
  }

  private count(size: number, min = 0, max = Infinity, noun: string, tooMany?: string): void {
    if (size >= min && size <= max) return;
    const bound = size < min ? min : max;
    const wanted = `${size < min ? 'least' : 'most'} ${count(bound, noun)}`;
    this.refuse(new Refusal(`must have at ${wanted}, but has ${size}`, size > max ? tooMany : undefined));
  }

  private lifecycle({ addedIn, beta, replacedBy, removedIn, writtenFor }: Lifecycle, value: unknown): void {
    const { release, isFromFiles } = this.context;
    const remedy = replacedBy ? `Use ${replacedBy} instead.` : 'Remove it.';
    if (addedIn && release && !atLeast(release, addedIn) && !isEmpty(value)) {
      const upgrade = isFromFiles
        ? `Give release the files of ${addedIn} or later and leave version out, or remove it.`
        : `Set version to ${addedIn} or later, or remove it.`;
      this.report('error', `was added in Kuadrant ${addedIn}, and this stack runs ${release}`, upgrade);
    } else if (removedIn && release && atLeast(release, removedIn)) {
      this.report('error', `was removed in Kuadrant ${removedIn}, and this stack runs ${release}`, remedy);
    } else if (replacedBy || removedIn) {
      this.report('warning', `is deprecated${removedIn ? `, and refused from Kuadrant ${removedIn} on` : ''}`, remedy);
    } else if (writtenFor && lineOf(String(value)) !== writtenFor) {
      const isLater = atLeast(String(value), writtenFor);
      const advice = (isLater ? laterLine : earlierLine)(writtenFor);
      this.report(isLater ? 'warning' : 'error', advice.message, advice.remedy);
    } else if (beta && !isOff(value)) {
      this.report('warning', 'is beta, and may still change');
    }
  }

  private enter(written: Key, canonical: Key): void {
    this.written.push(written);
    this.canonical.push(canonical);
  }

  private leave(): void {
    this.written.pop();
    this.canonical.pop();
  }

  private refuse({ message, remedy }: Refusal): undefined {
    this.report('error', message, remedy);
  }

  private report(severity: Severity, message: string, remedy?: string): void {
    const field = fieldName(this.tooDeep ? this.canonical.slice(0, 6) : this.canonical);
    const location = this.context.locate([...this.written]);
    this.findings.push({
      check: 'options',
      severity,
      location,
      ...(field && { field }),
      message,
      ...(remedy && { remedy }),
    });
  }
}

const isEmpty = (value: unknown): boolean => isPlain(value) && Object.keys(value).length === 0;

/** Switching a beta option off is no use of it. */
function isOff(value: unknown): boolean {
  return value === false || isEmpty(value) || (isPlain(value) && value.enabled === false);
}

function notAMap({ properties }: Schema, input: unknown): Refusal {
  if (typeof input === 'boolean' && properties?.enabled) {
    return wrongType('a map', input, `Write { enabled: ${input} }.`);
  }
  const keys = Object.keys(properties ?? {});
  return wrongType('a map', input, keys.length > 0 ? `Its keys are: ${keys.join(', ')}.` : 'Write "key: value" pairs.');
}

/** Of a union of types, the one that the value is closest to. */
function alternative(schema: Schema, input: unknown): Schema {
  const branches = (schema.anyOf ?? schema.oneOf)?.filter((branch) => branch.type);
  if (!branches?.length) return schema;
  const type = Array.isArray(input) ? 'array' : typeof input;
  const fits = (branch: Schema): boolean => branch.type === type || (branch.type === 'integer' && type === 'number');
  return branches.find(fits) ?? (branches[0] as Schema);
}

const lowerCaseKeys = new WeakMap<Schema, Map<string, string>>();

function keyInAnyCase(schema: Schema, key: string): string | undefined {
  let keys = lowerCaseKeys.get(schema);
  if (!keys) {
    keys = new Map(Object.keys(schema.properties ?? {}).map((name) => [name.toLowerCase(), name]));
    lowerCaseKeys.set(schema, keys);
  }
  return keys.get(key.toLowerCase());
}
