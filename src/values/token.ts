import type { Schema } from '../apis/schema';
import { UmbrellaError } from '../core/finding';

/** The section of the stack's options that holds the values which an app exposes. */
export const CUSTOM = 'custom';

/** An option of the user's own. Its default is in its schema. */
export interface CustomOption {
  readonly path: readonly string[];
  readonly schema: Schema;
}

/** An option, or the parts of a text. */
export type TokenSource = CustomOption | readonly (Token | string | number | boolean)[];

// A registered symbol, since the command and the user's app may each have their own copy of this package.
const STATE = Symbol.for('cdk8s-umbrella.tokens');
const state = ((globalThis as { [STATE]?: { used?: boolean; standIn?: (token: Token) => string } })[STATE] ??= {});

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
