/** Which requests an effective AuthPolicy lets in with no credentials. */
import type { ASTNode } from '@marcbachmann/cel-js';
import { parseCel, parseFailure } from '../cel/parse';
import { fields, items, once, records, text } from '../lib/fields';
import { predicatesOf } from './in-force';
import type { RouteMatch } from './matches';
import { type EffectivePolicy, type PolicyRule, rulesIn } from './model';

/**
 * Whether all, some or none of the requests to a route rule must authenticate. It is `unknown` where policies ask for
 * credentials on a Gateway that Kuadrant may skip.
 */
export type Access = 'authenticated' | 'partly-open' | 'open' | 'unknown';

export interface Openness {
  readonly access: Access;
  /** Of a partly open rule: the URL paths outside which nothing is open, if that is known. A prefix ends in `*`. */
  readonly openPaths?: readonly string[];
}

/** The URL paths to which something is confined, or undefined when it may hold on any. */
type Paths = readonly string[] | undefined;

const union = (sets: readonly Paths[]): Paths =>
  sets.includes(undefined) ? undefined : [...new Set(sets.flatMap((set) => set ?? []))];

/** What stands for the paths on which several conditions all hold. */
type Intersection = (sets: readonly Paths[]) => Paths;

/** Any one of the sets contains their intersection. */
const atMost: Intersection = (sets) => sets.find((set) => set !== undefined);
const exactly: Intersection = (sets) => (sets.length === 1 ? sets[0] : undefined);

const isPath = (node: ASTNode): boolean =>
  node.op === '.' && node.args[0].op === 'id' && node.args[0].args === 'request' && /^(url_)?path$/.test(node.args[1]);

const literal = (node: ASTNode | undefined, suffix = ''): Paths =>
  node?.op === 'value' && typeof node.args === 'string' ? [node.args + suffix] : undefined;

/** The paths on which an expression can have a result. */
function pathsWhere(node: ASTNode, result: boolean, intersection: Intersection): Paths {
  switch (node.op) {
    case 'value':
      return node.args === !result ? [] : undefined;
    case '!_':
      return pathsWhere(node.args, !result, intersection);
    case '&&':
    case '||':
      return (result === (node.op === '||') ? union : intersection)(
        node.args.map((part) => pathsWhere(part, result, intersection)),
      );
    case '==':
    case '!=': {
      const [left, right] = node.args;
      if (result !== (node.op === '==')) return undefined;
      return isPath(left) ? literal(right) : isPath(right) ? literal(left) : undefined;
    }
    case 'in': {
      const [left, right] = node.args;
      return result && isPath(left) && right.op === 'list' ? union(right.args.map((item) => literal(item))) : undefined;
    }
    case 'rcall': {
      const [name, receiver, [prefix]] = node.args;
      return result && name === 'startsWith' && isPath(receiver) ? literal(prefix, '*') : undefined;
    }
    default:
      return undefined;
  }
}

function pathsOf(source: string | undefined, result: boolean, intersection: Intersection): Paths {
  if (source === undefined) return undefined;
  try {
    return pathsWhere(parseCel(source), result, intersection);
  } catch (error) {
    if (parseFailure(error) === undefined) throw error;
    return undefined;
  }
}

export const isAnonymous = ({ spec }: { readonly spec: unknown }): boolean => fields(spec).anonymous != null;

const OPEN: Openness = { access: 'open' };

function openPathsOf(auth: EffectivePolicy, intersection: Intersection): Paths {
  // A selector or a named pattern is no CEL, and may hold on any path.
  const whereHolds = ({ spec }: PolicyRule): Paths =>
    intersection(records(fields(spec).when).map(({ predicate }) => pathsOf(text(predicate), true, intersection)));
  return union([
    ...rulesIn(auth, 'when').flatMap((rule) =>
      predicatesOf(rule).map((source) => pathsOf(source, false, intersection)),
    ),
    ...rulesIn(auth, 'authentication').filter(isAnonymous).map(whereHolds),
  ]);
}

/** Whether every request to a policy's open paths gets in with no credentials, and not only some of them. */
export const opensWholePaths = (auth: EffectivePolicy | undefined): boolean =>
  auth !== undefined && openPathsOf(auth, exactly) !== undefined;

const opennessOfPolicy = once((auth: EffectivePolicy): Openness => {
  const methods = rulesIn(auth, 'authentication');
  const anonymous = methods.filter(isAnonymous);
  // Authorino takes a configuration with no authentication as one for anonymous access.
  if (methods.length === 0 || anonymous.some(({ spec }) => items(fields(spec).when).length === 0)) return OPEN;
  const openPaths = openPathsOf(auth, atMost);
  return openPaths?.length === 0 ? { access: 'authenticated' } : { access: 'partly-open', openPaths };
});

export const opennessOf = (auth: EffectivePolicy | undefined): Openness => (auth ? opennessOfPolicy(auth) : OPEN);

/** Whether a URL path or prefix, written as in `openPaths`, lies within another. */
function isPathWithin(path: string, wider: string): boolean {
  return wider.endsWith('*') ? path.startsWith(wider.slice(0, -1)) : path === wider;
}

/** Without the open paths that none of a rule's matches takes. */
export function confinedTo(openness: Openness, matches: readonly RouteMatch[]): Openness {
  const openPaths = openness.openPaths?.filter((open) =>
    matches.some(({ type, path }) => {
      // `request.path` includes the query.
      const [taken, wanted] = [type === 'Exact' ? path : `${path.replace(/\/$/, '')}*`, open.replace(/\?.*/s, '')];
      return type === 'RegularExpression' || isPathWithin(wanted, taken) || isPathWithin(taken, wanted);
    }),
  );
  if (!openPaths) return openness;
  return openPaths.length > 0 ? { ...openness, openPaths } : { access: 'authenticated' };
}

/** Whether `next` may let in a request with no credentials that `old` does not. */
export function opensMore(old: Openness, next: Openness): boolean {
  if (old.access === 'open' || next.access === 'authenticated') return false;
  if (old.access === 'authenticated' || next.access === 'open') return true;
  if (!old.openPaths) return false;
  return !next.openPaths?.every((path) => old.openPaths?.some((wider) => isPathWithin(path, wider)));
}
