import type { Inventory } from '../inventory';
import { confinedTo } from './access';
import { opennessOn, spillOf } from './bypasses';
import { doubtfulGatewayOf } from './in-force';
import { hostMatchesOf, matchesOf, type RouteMatch } from './matches';
import type { RoutePath } from './model';

/** Whether a URL path is one of `except` or lies below one. With a final `*`, all that start with it must. */
function isExcepted(path: string, except: readonly string[]): boolean {
  // `request.path` includes the query.
  const bare = path.replace(/\?.*/s, '');
  const start = bare.endsWith('*') ? bare.slice(0, -1) : `${bare}/`;
  return except.some((prefix) => start.startsWith(prefix.replace(/\/?$/, '/')));
}

/** Whether the policies let in requests of a match with no credentials, other than on the paths of `except`. */
function letsIn(input: Inventory, path: RoutePath, match: RouteMatch, except: readonly string[]): boolean {
  const { access, openPaths } = confinedTo(opennessOn(input, path), [match]);
  return access !== 'authenticated' && !openPaths?.every((each) => isExcepted(each, except));
}

const isExceptedMatch = ({ type, path }: RouteMatch, except: readonly string[]): boolean =>
  isExcepted(type === 'RegularExpression' ? '/' : path, except);

/** A prefix that may be open, and by which Kuadrant also opens paths of another rule that may not. */
export function spillingPrefix(input: Inventory, path: RoutePath, except: readonly string[]): string | undefined {
  return hostMatchesOf(path).find(
    (entry) =>
      isExceptedMatch(entry.match, except) &&
      !isExcepted(`${entry.match.path}*`, except) &&
      letsIn(input, path, entry.match, except) &&
      spillOf(input, entry),
  )?.match.path;
}

/** Whether a path's policies let in a request with no credentials, other than to the URL paths of `except` and below. */
export function isOpenByPolicy(input: Inventory, path: RoutePath, except: readonly string[]): boolean {
  return (
    matchesOf(path).some((match) => !isExceptedMatch(match, except) && letsIn(input, path, match, except)) ||
    spillingPrefix(input, path, except) !== undefined
  );
}

/** Whether a path may let in such a request, by its policies or because Kuadrant may skip its Gateway. */
export function isOpen(input: Inventory, path: RoutePath, except: readonly string[]): boolean {
  const isDoubtful = doubtfulGatewayOf(input, path) && matchesOf(path).some((match) => !isExceptedMatch(match, except));
  return isDoubtful || isOpenByPolicy(input, path, except);
}
