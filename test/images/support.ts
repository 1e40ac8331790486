import { createHash } from 'node:crypto';
import type { KuadrantStackProps, Plan } from '../../src';
import { imagesOf, isLockable } from '../../src/images';
import { planOf } from '../support/stack';

export const madeUpDigest = (image: string) => `sha256:${createHash('sha256').update(image).digest('hex')}`;

/** What `--lock` would find, with no registry. */
export const digestsOf = (plan: Plan): Record<string, string> =>
  Object.fromEntries(
    imagesOf(plan)
      .filter(isLockable)
      .map(({ source }) => [source, madeUpDigest(source)]),
  );

export const locked = (...[options, extend]: Parameters<typeof planOf>): KuadrantStackProps => ({
  ...options,
  imageDigests: digestsOf(planOf(options, extend)),
});

/** Whatever looks like an image in some text. It shares no code with the product's search. */
export const imagesInText = (text: string): string[] =>
  [...new Set(text.match(/(quay\.io|ghcr\.io|\w+\.example|127\.0\.0\.1:\d+)\/[\w./-]+:[\w.-]+(@sha256:\w+)?/g))].sort();

export const unpinnedIn = (text: string): string[] => imagesInText(text).filter((image) => !image.includes('@'));

export function deployment(name: string, image: string, env?: object[]) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name, image, env }] } };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name },
    spec: { selector: { matchLabels: labels }, template },
  };
}

export const stream = (...objects: object[]): string => objects.map((each) => JSON.stringify(each)).join('\n---\n');
