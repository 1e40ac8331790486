import { closeSync, fsyncSync, openSync, writeFileSync } from 'node:fs';
import { count } from '../../core/count';
import { UmbrellaError } from '../../core/finding';
import type { Manifest } from '../../core/manifest';
import { fileErrorText } from '../../readers/text';
import { toYamlStream } from '../../synth/yaml/emit';
import { resourcesOfCrds } from '../removal/crds';
import { asWritten, is, type Live } from '../objects';
import type { Session } from '../session';

/** Where a migration saves what it could otherwise lose. */
export interface Backup {
  /** The place, as the list of steps names it. */
  readonly place: string;
  /** Saves the custom resources, and the old install's own objects. Resolves to a sentence that says where they are. */
  save(resources: readonly Manifest[], install: readonly Manifest[]): Promise<string>;
}

/** Two files side by side. */
export function backupFile(path: string): Backup {
  return {
    place: path,
    async save(resources, install) {
      const file = saveObjects(path, resources);
      const beside = saveObjects(file.replace(/(\.ya?ml)?$/, '-install.yaml'), install);
      return `Saved ${count(resources.length, 'custom resource')} to ${file}, and the old install's objects to ${beside}.`;
    },
  };
}

/** Objects as YAML that can be applied again. One that named a missing owner would be collected at once, so none does. */
export function restorable(objects: readonly Manifest[]): string {
  return toYamlStream(objects.map(asWritten));
}

/** Every resource of the stack's CRDs, in all namespaces. A singleton follows those that it would create. */
export async function customResources({ cluster, plan }: Session): Promise<Live[]> {
  const names = plan.components.flatMap(({ crds = [] }) => crds);
  const all = await resourcesOfCrds(cluster, names);
  const last = plan.components.flatMap(({ singleton }) => singleton ?? []);
  return all.sort((a, b) => Number(is(a, ...last)) - Number(is(b, ...last)));
}

/** An existing file is never replaced: it may be the only copy from before a failed run. Returns the name that was used. */
function saveObjects(wanted: string, objects: readonly Manifest[]): string {
  const text = restorable(objects);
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
