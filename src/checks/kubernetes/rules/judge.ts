import type { FieldPath } from '../../../core/check';
import type { Manifest } from '../../../core/manifest';
import { type Fields, items, records } from '../../lib/fields';
import { type Fault, quote } from '../../schema/fault';
import type { Struct } from '../types';

/** What the API server demands of one struct beyond the types of its fields, which may be wrong here. */
export type Validator = (judge: Judge, value: Fields) => void;

/** Go cannot tell these from a field that is left out. */
export const isUnset = (value: unknown): boolean =>
  value == null || value === '' || (Array.isArray(value) && value.length === 0);

/** A test of a string, with what it takes in words. */
export type Shape = readonly [expected: string, test: (text: string) => boolean];

/** The words that rules are written in. One serves a whole object, and is moved from struct to struct. */
export class Judge {
  #value: Fields = {};
  #struct?: Struct;

  constructor(
    readonly manifest: Manifest,
    private readonly path: FieldPath,
    private readonly faults: Fault[],
  ) {}

  at(value: Fields, struct: Struct): this {
    this.#value = value;
    this.#struct = struct;
    return this;
  }

  /** Whether the struct has a field of that name. */
  knows(key: string): boolean {
    return this.#struct?.fields.has(key) === true;
  }

  fail(field: FieldPath, message: string, remedy?: string): void {
    this.faults.push({ field: [...this.path, ...field], message, remedy });
  }

  /** A fault that more fields would mend. */
  lacks(field: FieldPath, message = 'is required', remedy = 'Add the field.'): void {
    this.faults.push({ field: [...this.path, ...field], message, remedy, incomplete: true });
  }

  require(...keys: string[]): void {
    for (const key of keys) if (isUnset(this.#value[key])) this.lacks([key]);
  }

  shape(key: string, [expected, test]: Shape): void {
    const value = this.#value[key];
    if (typeof value === 'string' && value && !test(value)) this.fail([key], `${quote(value)} must be ${expected}`);
  }

  /** A string, or each in a list, must be one of some words. */
  choice(key: string, ...words: string[]): void {
    const value = this.#value[key];
    if (isUnset(value)) return;
    for (const word of Array.isArray(value) ? value : [value]) {
      if (typeof word === 'string' && !words.includes(word))
        this.fail([key], `must be one of ${words.join(', ')}, not ${quote(word)}`);
    }
  }

  range(key: string, least: number, most = Infinity): void {
    const value = this.#value[key];
    if (typeof value !== 'number' || (value >= least && value <= most)) return;
    this.fail([key], `must be ${most === Infinity ? `at least ${least}` : `from ${least} to ${most}`}, not ${value}`);
  }

  notNegative(...keys: string[]): void {
    for (const key of keys) this.range(key, 0);
  }

  atMostOne(keys: readonly string[]): void {
    const set = keys.filter((key) => this.#value[key] != null);
    if (set.length > 1) this.fail([], `has ${set.join(' and ')}, and takes only one of them`, 'Keep one.');
  }

  exactlyOne(keys: readonly string[]): void {
    this.atMostOne(keys);
    if (keys.some((key) => this.#value[key] != null)) return;
    // An unknown field may be a later version's choice, and is reported itself.
    if (Object.keys(this.#value).every((key) => this.knows(key)))
      this.lacks([], `needs one of ${keys.join(', ')}`, 'Add one.');
  }

  /** No two items of these lists may have the same value under a key. */
  unique(key: string, ...lists: string[]): void {
    if (lists.reduce((sum, list) => sum + items(this.#value[list]).length, 0) < 2) return;
    const seen = new Set<unknown>();
    for (const list of lists) {
      records(this.#value[list]).forEach((item, index) => {
        if (seen.has(item[key]))
          this.fail([list, index, key], `${quote(item[key])} is used twice`, 'Change or remove one.');
        else if (!isUnset(item[key])) seen.add(item[key]);
      });
    }
  }
}

/** The rule of a struct that only needs some fields. */
export const needs =
  (...keys: string[]): Validator =>
  (judge) =>
    judge.require(...keys);
