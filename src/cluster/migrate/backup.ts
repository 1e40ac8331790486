import { closeSync, fsyncSync, openSync, writeFileSync } from 'node:fs';
import { UmbrellaError } from '../../core/finding';
import type { Manifest } from '../../core/manifest';
import { fileErrorText } from '../../readers/text';
import { toYamlStream } from '../../synth/yaml/emit';
import { resourcesOfCrds } from '../removal/crds';
import { asWritten, is, type Live } from '../objects';
import type { Session } from '../session';

/** Every resource of the stack's CRDs, in all namespaces. A singleton follows those that it would create. */
export async function customResources({ cluster, plan }: Session): Promise<Live[]> {
  const names = plan.components.flatMap(({ crds = [] }) => crds);
  const all = await resourcesOfCrds(cluster, names);
  const last = plan.components.flatMap(({ singleton }) => singleton ?? []);
  return all.sort((a, b) => Number(is(a, ...last)) - Number(is(b, ...last)));
}

/**
 * Saves objects so that they can be applied again. Owner references are left out, since an object that names a
 * missing owner is collected at once. An existing file is never replaced: it may be the only copy from before a failed
 * run. Returns the name that was used.
 */
export function saveObjects(wanted: string, objects: readonly Manifest[]): string {
  const text = toYamlStream(objects.map(asWritten));
  for (let attempt = 1; ; attempt++) {
    const file = attempt === 1 ? wanted : wanted.replace(/(\.ya?ml)?$/, `-${attempt}$1`);
    try {
      const descriptor = openSync(file, 'wx', 0o600);
      try {
        writeFileSync(descriptor, text);
        fsyncSync(descriptor);
      } finally {
        closeSync(descriptor);
      }
      return file;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EEXIST') continue;
      throw new UmbrellaError(
        `${file}: cannot be written: ${fileErrorText(error)}\n  Nothing was changed. Name another file with --backup.`,
      );
    }
  }
}
