import type { FieldPath, Subject } from '../../core/check';
import { type Fields, records, specOf, text } from '../lib/fields';
import { AUTHORINO, LIMITADOR } from '../lib/kinds';
import { distinctPods, eachContainer } from '../lib/workloads';
import type { BuiltInCheck } from '../built-in-check';

const MOVING = /(^|-)(latest|main|master|nightly|stable|edge|dev|devel|canary|lts)$/;

function floats(image: string): string | undefined {
  if (image.includes('@')) return undefined;
  const tag = /:([^/:]+)$/.exec(image)?.[1];
  if (!tag) return `${image} has no tag, which means latest`;
  return MOVING.test(tag) || !/\d|^[a-f]{7,}$/.test(tag) ? `${image} has a tag that moves` : undefined;
}

export const floatingImageTag: BuiltInCheck = {
  id: 'floating-image-tag',
  severity: 'warning',
  summary: 'An image has no tag, or one that names no version, such as `latest`. `RELATED_IMAGE_*` variables count.',
  reason: 'Pods of one workload can come to run different code, and a rollback does not bring the old code back.',
  remedy: 'Name a version or a digest.',
  run(input, report) {
    const look = (subject: Subject, image: unknown, field: () => FieldPath): void => {
      const message = text(image) && floats(image as string);
      if (message) report(subject, { field: field(), message });
    };
    const lookInPod = (subject: Subject, spec: Fields, path: FieldPath): void =>
      eachContainer(spec, (container, list, index) => {
        look(subject, container.image, () => [...path, 'spec', list, index, 'image']);
        records(container.env).forEach(({ name, value }, at) => {
          if (text(name)?.startsWith('RELATED_IMAGE_'))
            look(subject, value, () => [...path, 'spec', list, index, 'env', at, 'value']);
        });
      });

    for (const { subject, spec, path } of distinctPods(input)) lookInPod(subject, spec, path);
    for (const subject of input.ofKinds([AUTHORINO, LIMITADOR])) {
      const { image, version } = specOf(subject);
      look(subject, image, () => ['spec', 'image']);
      if (!image && text(version)) look(subject, `limitador:${String(version)}`, () => ['spec', 'version']);
    }
  },
};
