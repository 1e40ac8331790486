import type { Problem, Subject } from '../../core/check';
import { dig } from '../../core/manifest';

/** What envsubst and Flux, Go templates and Jinja, Argo CD's Vault plugin and the readers of a sample replace. */
const PLACEHOLDER = /\$\{[A-Za-z_][^}]*\}|\$[A-Z_][A-Z\d_]+|\{\{.*\}\}|^<path:.*>$|<[\w-]+>/;

/** The placeholder in the value that a problem is about, if it has one. */
export function placeholderAt({ manifest }: Subject, { field = [] }: Problem): string | undefined {
  const value = dig(manifest, ...field);
  return typeof value === 'string' ? PLACEHOLDER.exec(value)?.[0] : undefined;
}
