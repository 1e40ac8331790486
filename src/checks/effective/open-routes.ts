import type { Inventory } from '../inventory';
import { opennessOn } from './bypasses';
import { matchesOf } from './matches';
import type { RoutePath } from './model';

/** Whether a URL path, or a prefix that ends in `*`, is one of `except` or lies below one. */
function isExcepted(path: string, except: readonly string[]): boolean {
  return except.some((prefix) => `${path.replace(/\*$/, '')}/`.startsWith(prefix.replace(/\/?$/, '/')));
}

/** Whether a path may let in a request with no credentials, other than to the URL paths of `except` and below them. */
export function isOpen(input: Inventory, path: RoutePath, except: readonly string[]): boolean {
  const { access, openPaths } = opennessOn(input, path);
  if (access === 'authenticated' || openPaths?.every((each) => isExcepted(each, except))) return false;
  return !matchesOf(path).every((match) => isExcepted(match.type === 'RegularExpression' ? '/' : match.path, except));
}
