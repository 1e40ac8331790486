/** The places where a policy's expressions run, and what requests get when one goes wrong there. */
import type { ASTNode } from '@marcbachmann/cel-js';
import { atLeast } from '../../core/releases';
import { once } from '../lib/fields';
import { syntaxError, treeOf } from './parse';
import { usesOf } from './reads';
import * as dialects from './typing/dialects';
import { corrected, type Mistake, typeCheck } from './typing/type-check';
import type { Dialect, Kind } from './typing/types';

export interface Place {
  /** Who reads the expression before any request does, and what follows when it refuses. */
  readonly compiler?: { readonly dialect: Dialect; readonly result?: readonly Kind[]; readonly refused: string };
  readonly runner: Dialect;
  readonly result?: readonly Kind[];
  /** What follows when it fails on a request. */
  readonly fails: string;
  /** What follows when it runs and gives one answer for all requests. The default is `fails`. */
  readonly misleads?: string;
  /** Whether it runs before there is a response. */
  readonly isEarly?: boolean;
  /** Whether the gateway is too old for `requestBodyJSON`. */
  readonly lacksRequestBody?: boolean;
}

const CONDITION = ['bool'] as const;
const UNLIMITED = 'no limit of this kind applies on the route';

const inAuthorino = (fails: string, result?: readonly Kind[], misleads?: string): Place => ({
  compiler: {
    dialect: dialects.AUTHORINO_COMPILER,
    result,
    refused: 'Authorino refuses the whole configuration, and requests get 404',
  },
  runner: dialects.AUTHORINO,
  result,
  fails,
  misleads,
});

export const PLACES = {
  /** An AuthPolicy's top-level `when`. */
  authCondition: {
    compiler: {
      dialect: dialects.OPERATOR_FOR_AUTH,
      refused: 'Kuadrant drops the whole policy, and requests get in with no authentication',
    },
    runner: dialects.GATEWAY_BEFORE_AUTH,
    result: CONDITION,
    fails: 'requests get 500',
    misleads: 'authentication can be skipped for requests that should need it',
    isEarly: true,
  },
  limitCondition: {
    compiler: { dialect: dialects.OPERATOR_FOR_LIMITS, refused: UNLIMITED },
    runner: dialects.GATEWAY,
    result: CONDITION,
    fails: UNLIMITED,
    misleads: 'the limit applies to other requests than it says, or to none',
    isEarly: true,
  },
  counter: {
    runner: dialects.GATEWAY,
    result: ['string', 'number', 'bool', 'bytes', 'timestamp', 'duration'],
    fails: UNLIMITED,
    isEarly: true,
  },
  metricLabel: { runner: dialects.GATEWAY, fails: 'the label gets no value, and limits can be skipped' },
  /** An AuthConfig's top-level `when`. */
  configCondition: inAuthorino('requests get in with no authentication', CONDITION),
  authorizationCondition: inAuthorino(
    'the rule is skipped, and callers get in whom it would refuse',
    CONDITION,
    'the rule can be skipped for callers whom it would refuse',
  ),
  ruleCondition: inAuthorino('the rule is skipped', CONDITION, 'the rule runs for other requests than it says'),
  pattern: inAuthorino('requests get 403', CONDITION, 'the rule admits other callers than it says, or none'),
  plan: inAuthorino('callers get no plan, and no limit', CONDITION, 'callers get the wrong plan'),
  authorinoValue: inAuthorino('the rule that needs this value fails'),
  limitadorCondition: {
    runner: dialects.LIMITADOR,
    result: CONDITION,
    fails: 'the limit never applies',
    misleads: 'the limit applies to other requests than it says, or to none',
  },
  limitadorVariable: { runner: dialects.LIMITADOR, fails: 'the limit never applies' },
} as const satisfies Record<string, Place>;

const withoutRequestBody = once((place: Place): Place => ({ ...place, lacksRequestBody: true }));

/** A place as it is in one release. The operator of 1.4 accepts `requestBodyJSON`, but its wasm module 0.12 lacks it. */
export const placeIn = (release: string, place: Place): Place =>
  !atLeast(release, '1.5') && place.runner.functions.has('requestBodyJSON') ? withoutRequestBody(place) : place;

/** What is wrong with an expression in its place. */
export interface Verdict {
  readonly causes: readonly string[];
  /** What requests get. */
  readonly outcome: string;
  /** Whether the compiler refuses it. */
  readonly refused: boolean;
  /** Whether some releases take it. */
  readonly varies: boolean;
  /** The expression as it was most likely meant. It has no mistake. */
  readonly correction?: string;
}

function mistakesOf(tree: ASTNode, place: Place): [mistakes: Mistake[], refused: boolean] {
  const { compiler, runner, result, isEarly, lacksRequestBody } = place;
  const refusals = compiler ? typeCheck(tree, compiler.dialect, compiler.result) : [];
  if (refusals.length > 0) return [refusals, true];
  const mistakes = typeCheck(tree, runner, result);
  const calls = (name: string): boolean => usesOf(tree.input).reads.some(({ path }) => path[0] === name);
  if (lacksRequestBody && calls('requestBodyJSON')) {
    mistakes.push({ cause: 'the gateway has no function requestBodyJSON before Kuadrant 1.5' });
  }
  if (isEarly && calls('responseBodyJSON')) {
    mistakes.push({ cause: 'it is needed before the request goes on, when there is no response yet' });
  }
  return [mistakes, false];
}

/** Corrects an expression until it has no mistake. A misspelt variable can hide a misspelt field. */
function mended(source: string, place: Place, rounds: number): string | undefined {
  const tree = treeOf(source);
  const [mistakes] = tree ? mistakesOf(tree, place) : [];
  if (mistakes?.length === 0) return source;
  const next = mistakes && rounds > 0 ? corrected(source, mistakes) : undefined;
  return next === undefined ? undefined : mended(next, place, rounds - 1);
}

function judge(tree: ASTNode, place: Place): Verdict | undefined {
  const [mistakes, refused] = mistakesOf(tree, place);
  if (mistakes.length === 0) return undefined;
  const misleads = mistakes.every(({ runs }) => runs) ? place.misleads : undefined;
  return {
    causes: [...new Set(mistakes.map(({ cause }) => cause))],
    outcome: (refused ? place.compiler?.refused : misleads) ?? place.fails,
    refused,
    varies: mistakes.every(({ varies }) => varies),
    correction: mended(tree.input, place, 3),
  };
}

const verdicts = new WeakMap<ASTNode, Map<Place, Verdict | undefined>>();

/** Type-checks an expression, once for each place. Undefined if it is sound, or cannot be parsed. */
export function verdictOn(source: string, place: Place): Verdict | undefined {
  const tree = treeOf(source);
  if (!tree) return undefined;
  let known = verdicts.get(tree);
  if (!known) verdicts.set(tree, (known = new Map()));
  if (!known.has(place)) known.set(place, judge(tree, place));
  return known.get(place);
}

/**
 * Whether kuadrant-operator refuses a condition that would run in the gateway. It then leaves out all that the
 * policies of that kind would do on the route. Limits may name `auth` only on a route that has an AuthPolicy.
 */
export function operatorRefuses(
  source: string,
  on: { readonly kind: string; readonly hasAuthPolicy: boolean },
): boolean {
  const isAuth = on.kind === 'AuthPolicy';
  if (syntaxError(source) || verdictOn(source, isAuth ? PLACES.authCondition : PLACES.limitCondition)?.refused)
    return true;
  return !isAuth && !on.hasAuthPolicy && usesOf(source).reads.some(({ path }) => path[0] === 'auth');
}
