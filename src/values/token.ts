import type { Schema } from '../apis/schema';
import { UmbrellaError } from '../core/finding';
import { isPlain } from '../core/manifest';
import { slot } from '../core/protocol';
import type { Condition, Opt } from './index';

/** The section of the stack's options that holds the values which an app exposes. */
export const CUSTOM = 'custom';

/** An option of the user's own. Its default is in its schema. */
export interface CustomOption {
  readonly path: readonly string[];
  readonly schema: Schema;
}

/** What must be true of a value that a chart's user can set. */
export interface Requirement<T = never> {
  readonly holds: (value: Opt<T>) => Condition;
  /** Follows the name of the chart's value, as in `must be a URL`. */
  readonly message: string;
  readonly remedy: string;
}

/** A value that one of our constructs makes from exposed ones. */
export interface Derivation {
  /** Plain data with tokens in it. */
  readonly input: unknown;
  /** Takes the input with a `Val` in place of each token. */
  readonly compute: (input: never) => unknown;
  readonly requirement?: Requirement;
}

/** An option, the parts of a text, or a computation. */
export type TokenSource = CustomOption | readonly (Token | string | number | boolean)[] | Derivation;

interface TokenState {
  used?: boolean;
  standIn?: (token: Token) => string;
}

const state = (slot<TokenState>('tokens').value ??= {});

/** Stands for an exposed value in the props of any construct. cdk8s calls `resolve` when it serializes the object. */
export class Token {
  constructor(
    readonly source: TokenSource,
    readonly current: unknown,
  ) {
    state.used = true;
  }

  resolve(): unknown {
    return state.standIn ? state.standIn(this) : this.current;
  }

  /** Computing on it would bake today's value into the chart, and the value would silently do nothing there. */
  [Symbol.toPrimitive](): never {
    const name = 'path' in this.source ? this.source.path.join('.') : 'An interpolated text';
    throw new UmbrellaError(
      `${name} is an exposed value, which a chart's user may change, so the app cannot compute with it\n` +
        '  Pass it to a construct as it is, or put it in a text with interpolate`...`.',
    );
  }
}

/** By shape, since the command meets the tokens of the app's copy of this package. */
export function isToken(value: unknown): boolean {
  return typeof (value as Token | undefined)?.resolve === 'function' && 'source' in (value as Token);
}

/** A copy of plain data, with something else in place of each token. */
export function replaceTokens(value: unknown, replace: (token: Token) => unknown): unknown {
  if (isToken(value)) return replace(value as Token);
  if (Array.isArray(value)) return value.map((item) => replaceTokens(item, replace));
  if (!isPlain(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, replaceTokens(field, replace)]));
}

/** What a prop comes to in this synthesis. It is for checking the prop: in a manifest it would leave a chart's value idle. */
export function currentOf<T>(value: T): T {
  return replaceTokens(value, ({ current }) => current) as T;
}

function holdsToken(value: unknown): boolean {
  let found = false;
  replaceTokens(value, () => (found = true));
  return found;
}

/** Computes with a prop that may hold exposed values. If it does, the result is a token, and a chart computes it again. */
export function derive<T, R>(input: T, compute: (input: Opt<T>) => Opt<R>): R {
  const current = compute(currentOf(input));
  return (holdsToken(input) ? new Token({ input, compute }, current) : current) as R;
}

/** The prop itself, which a chart refuses to set to a value that breaks the requirement. Check `currentOf` it yourself. */
export function guarded<T>(input: T, requirement: Requirement<T>): T {
  if (!holdsToken(input)) return input;
  return new Token(
    { input, compute: (value) => value, requirement: requirement as Requirement },
    currentOf(input),
  ) as T;
}

/** Runs `serialize` with each token resolving to its stand-in. Does nothing when no token was ever made. */
export function withStandIns(standIn: (token: Token) => string, serialize: () => void): void {
  if (!state.used) return;
  state.standIn = standIn;
  try {
    serialize();
  } finally {
    state.standIn = undefined;
  }
}
