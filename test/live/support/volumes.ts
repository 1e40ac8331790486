import { chmodSync, existsSync, mkdirSync, mkdtempSync, readlinkSync, renameSync, rmSync } from 'node:fs';
import { symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

type Files = Record<string, Buffer | string>;

/** The keys of a ConfigMap or Secret among `objects`. */
export function dataOf(objects: readonly any[], kind: string, name: string, optional = false): Files {
  const object = objects.find((candidate) => candidate.kind === kind && candidate.metadata.name === name);
  if (!object && !optional) throw new Error(`The pod needs the ${kind} ${name}, which was not given.`);
  if (kind === 'ConfigMap') return object?.data ?? {};
  const decoded = Object.entries(object?.data ?? {}).map(([key, value]) => [key, Buffer.from(`${value}`, 'base64')]);
  return { ...Object.fromEntries(decoded), ...object?.stringData };
}

function filesOf(source: any, objects: readonly any[]): Files {
  if (source.projected) return Object.assign({}, ...source.projected.sources.map((one: any) => filesOf(one, objects)));
  const { name, secretName = name, items, optional } = source.configMap ?? source.secret;
  const data = dataOf(objects, source.configMap ? 'ConfigMap' : 'Secret', secretName, optional);
  if (!items) return data;
  const present = items.filter(({ key }: any) => key in data);
  if (present.length < items.length && !optional) throw new Error(`${secretName} lacks a key that the pod mounts.`);
  return Object.fromEntries(present.map(({ key, path }: any) => [path, data[key]]));
}

export const isWritable = (volume: any) => Boolean(volume.emptyDir ?? volume.persistentVolumeClaim);

/** Fills or updates a volume's folder. Files change as the kubelet changes them: by swapping the `..data` link. */
export function writeVolume(dir: string, volume: any, objects: readonly any[]): void {
  mkdirSync(dir, { recursive: true });
  chmodSync(dir, isWritable(volume) ? 0o777 : 0o755);
  if (isWritable(volume)) return;
  const files = filesOf(volume, objects);
  const generation = mkdtempSync(join(dir, '.._'));
  chmodSync(generation, 0o755);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(generation, path)), { recursive: true });
    writeFileSync(join(generation, path), content);
  }
  const data = join(dir, '..data');
  const previous = existsSync(data) ? readlinkSync(data) : undefined;
  symlinkSync(basename(generation), `${data}_tmp`);
  renameSync(`${data}_tmp`, data);
  for (const top of new Set(Object.keys(files).map((path) => path.split('/')[0]!))) {
    if (!existsSync(join(dir, top))) symlinkSync(`..data/${top}`, join(dir, top));
  }
  if (previous) rmSync(join(dir, previous), { recursive: true });
}
