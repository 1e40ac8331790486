/** Moves a release's data to the stack's namespace and registry. The results may hold deferred values. */
import type { StackOptions } from '../../../imports/options';
import { isRecord, type StringMap } from '../../core/manifest';
import { IMAGE } from '../../images/reference';
import { text } from '../../values';
import type { Settings } from '../../values/settings';
import { namespaceOf } from '../base/context';
import { inRegistry } from './images';
import type { Fields, UpstreamRelease } from './model';

const NAMESPACE_KEYS = ['namespace', 'kubernetes.io/metadata.name'];

/** Where text names a namespace: a Service's host, an account's user name, a flag, or `namespace/name`. */
function mentionOf(namespace: string): RegExp {
  const name = namespace.replace(/\W/g, '\\$&');
  return new RegExp(
    `(?<=\\.)${name}(?=\\.svc\\b)|(?<=serviceaccounts?:)${name}(?![\\w-])|(?<=namespaces?=)${name}$|^${name}(?=/[\\w.-]+$)`,
  );
}

export function localized<T>(data: T, { namespace }: UpstreamRelease, stack: Settings<StackOptions>): T {
  const mention = namespace === undefined ? undefined : mentionOf(namespace);
  const inText = (value: string, key: string, holder: Fields): unknown => {
    const variable = key === 'value' ? String(holder.name) : '';
    const isImage = key === 'image' || (variable.startsWith('RELATED_IMAGE_') && value !== '') || IMAGE.test(value);
    if (isImage) return inRegistry(stack, value);
    if (value === namespace && (NAMESPACE_KEYS.includes(key) || variable.includes('NAMESPACE')))
      return namespaceOf(stack);
    const pieces: unknown[] = mention ? value.split(mention) : [value];
    return pieces.reduce((before, piece) => text`${before as string}${namespaceOf(stack)}${piece as string}`);
  };
  const visit = (value: unknown, key: string, holder: Fields): unknown => {
    if (typeof value === 'string') return inText(value, key, holder);
    if (Array.isArray(value)) return value.map((item) => visit(item, key, holder));
    if (!isRecord(value)) return value;
    // TCP is the default, and is left unsaid as in the built-in output.
    const stated = Object.entries(value).filter(
      ([name, field]) =>
        field !== null && !(key === 'ports' && name === 'protocol' && field === 'TCP' && 'name' in value),
    );
    return Object.fromEntries(stated.map(([name, field]) => [name, visit(field, name, value)]));
  };
  return visit(data, '', {}) as T;
}

/** Upstream's labels, less those that ours replace. */
export function ownLabels(labels: StringMap = {}): StringMap {
  const replaced =
    /^(app\.kubernetes\.io\/(name|instance|component|part-of|version|managed-by|created-by)|helm\.sh\/chart)$/;
  return Object.fromEntries(Object.entries(labels).filter(([key]) => !replaced.test(key)));
}
