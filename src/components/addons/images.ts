/** The images that an add-on starts by itself, which its arguments and its configuration name. */
import type { StackOptions } from '../../../imports/options';
import { podSpecPath } from '../../core/kinds';
import { dig, isPlain, type Manifest } from '../../core/manifest';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import { mirrored } from '../base/images';

/** A reference with a path and a tag or digest. Anything shorter could be any word. */
const REFERENCE = String.raw`[\w.:-]+(?:/[\w.-]+)+(?::\w[\w.-]*(?:@sha256:\w+)?|@sha256:\w+)`;
const IN_FLAG = new RegExp(`^--?[\\w.-]*image=(${REFERENCE})$`, 'gi');
const IN_CONFIGURATION = new RegExp(`^[ \\t-]*"?\\w*image"?: *["']?(${REFERENCE})["']?,? *$`, 'gim');
const AS_VARIABLE = new RegExp(`^(${REFERENCE})$`, 'g');

const listIn = (value: unknown, key: string): unknown[] => [dig(value, key) ?? []].flat();
const referencesIn = (texts: readonly unknown[], pattern: RegExp): string[] =>
  texts.flatMap((text) => [...String(text).matchAll(pattern)].map(([, image]) => image as string));

/** Those in a flag such as `--solver-image=`, in a variable such as `PROXY_IMAGE`, and after `image:` in a ConfigMap. */
export function startedImagesIn(manifest: Manifest): string[] {
  if (manifest.kind === 'ConfigMap') return referencesIn(Object.values(manifest.data ?? {}), IN_CONFIGURATION);
  const path = podSpecPath(manifest);
  const spec = path && dig(manifest, ...path);
  return [...listIn(spec, 'initContainers'), ...listIn(spec, 'containers')].flatMap((container) => {
    const variables = listIn(container, 'env').filter((each) => /IMAGE$/.test(String(dig(each, 'name'))));
    const values = variables.map((each) => dig(each, 'value'));
    return [
      ...referencesIn([...listIn(container, 'command'), ...listIn(container, 'args')], IN_FLAG),
      ...referencesIn(values, AS_VARIABLE),
    ];
  });
}

/** Gives the stack's image settings to these references inside longer texts. `withAdditions` takes whole values. */
export function withEmbeddedImages<T>(root: T, images: readonly string[], stack: Settings<StackOptions>): T {
  if (images.length === 0) return root;
  const any = images.map((image) => image.replaceAll('.', '\\.')).join('|');
  const pattern = new RegExp(`(?<![\\w./:@-])(${any})(?![\\w./:@-])`);
  const visit = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(visit);
    if (isPlain(value)) return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, visit(field)]));
    if (typeof value !== 'string' || images.includes(value)) return value;
    // The pattern has one group, so every second part is a reference.
    const parts = value.split(pattern).map((part, index) => (index % 2 ? mirrored(stack, part) : part));
    return parts.reduce((joined, part) => v.text`${joined}${part}`);
  };
  return visit(root) as T;
}
