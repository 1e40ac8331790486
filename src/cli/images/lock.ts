/** `umbrella images --lock`. */
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { inParallel } from '../../cluster/collections';
import { CheckError, UmbrellaError } from '../../core/finding';
import type { StringMap } from '../../core/manifest';
import type { Plan } from '../../core/plan';
import { collisionsIn, imagesOf, isLockable } from '../../images';
import { lockText, readLock } from '../../images/lock';
import { explained } from '../../synth/output/write';
import { counted, type Io } from '../io';
import { resolveDigest } from './registry';

const AT_ONCE = 4;

/** A lock file to write, and for each of its images the name to ask a registry for. */
interface Wanted {
  readonly file: string;
  readonly named: boolean;
  readonly images: ReadonlyMap<string, string>;
}

function wantedBy(plan: Plan, upstream: boolean): Wanted {
  const { imageLock } = plan;
  if (!imageLock) {
    throw new UmbrellaError(
      'nothing in this app would read a lock\n  Put its components in a KuadrantStack, from this release of cdk8s-umbrella.',
    );
  }
  if (!imageLock.file) {
    throw new UmbrellaError(`${plan.name} sets imageDigests, so it would not read a lock\n  Remove that option.`);
  }
  const images = imagesOf(plan).filter(isLockable);
  // A mirror would answer for both with one digest.
  const collisions = collisionsIn(images);
  if (collisions.length > 0) throw new CheckError(collisions);
  // Where an image is pulled both ways, the mirror's answer counts, so those come last.
  const inOrder = images.toSorted((a, b) => Number(a.source !== a.target) - Number(b.source !== b.target));
  const asked = inOrder.map(({ source, target }) => [source, upstream ? source : target] as const);
  return { file: imageLock.file, named: imageLock.named, images: new Map(asked) };
}

async function resolveAll(locks: readonly Wanted[], io: Io): Promise<Map<string, string>> {
  const asked = locks.flatMap(({ images }) => [...images]);
  const digests = new Map<string, string>();
  const failures = new Map<string, string>();
  await inParallel([...new Set(asked.map(([, name]) => name))], AT_ONCE, async (name) => {
    const answer = await resolveDigest(name, io.env);
    if ('digest' in answer) digests.set(name, answer.digest);
    else failures.set(name, answer.failure);
  });
  if (failures.size === 0) return digests;
  const isMirror = asked.some(([source, name]) => source !== name && failures.has(name));
  const lines = [
    `found no digest for ${counted(failures.size, 'image')}, so nothing was written`,
    ...[...failures.keys()].sort().map((name) => `${name}\n${failures.get(name)}`.replaceAll('\n', '\n    ')),
    'Check the names. For a private registry, run `docker login`, `podman login` or `skopeo login` first.',
    ...(isMirror
      ? ['If the mirror is not filled yet, add --upstream to ask the registries that publish the images.']
      : []),
  ];
  throw new UmbrellaError(lines.join('\n  '), 1);
}

function write({ file, named, images }: Wanted, resolved: ReadonlyMap<string, string>, io: Io): void {
  const shown = relative(io.cwd, resolve(file));
  const before = readLock(file);
  const own = [...images].map(([source, name]) => [source, resolved.get(name) as string] as const);
  for (const [source, digest] of own) {
    const earlier = before?.[source];
    if (earlier && earlier !== digest) {
      const cause = `${images.get(source)} has moved from ${earlier} to ${digest}`;
      io.stderr.write(`warning: ${shown}: ${cause}\n  Commit the lock only if you expect that tag to change.\n`);
    }
  }
  // Other stacks may share a lock that the options name, so it keeps their images.
  const digests: StringMap = { ...(named && before), ...Object.fromEntries(own) };
  const [text, count] = [lockText(digests), counted(own.length, 'image')];
  if (before && lockText(before) === text) return void io.stdout.write(`${shown} is up to date, with ${count}\n`);
  explained(shown, 'written', () => {
    const draft = `${file}.${process.pid}.tmp`;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(draft, text);
    renameSync(draft, file);
  });
  io.stdout.write(`wrote ${shown}, with ${count}\n`);
}

/** @param upstream whether to ask where the images are published, and not where the cluster pulls them. */
export async function lockImages(plans: readonly Plan[], upstream: boolean, io: Io): Promise<void> {
  const locks = plans.map((plan) => wantedBy(plan, upstream));
  const resolved = await resolveAll(locks, io);
  for (const lock of locks) write(lock, resolved, io);
}
