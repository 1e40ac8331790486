/**
 * Instances that differ too much for a stencil still have most of their objects in common. So each takes from the one
 * before it whatever is equal, and thousands of them hold, serialize and write those parts only once.
 */
import { dig, isPlain, setOwn } from '../../core/manifest';
import { sortedKeys } from '../../serializer';
import { isShared, share } from '../../serializer/shared';
import type { Draft, Rendering } from '../../tree/definition';
import type { Definition } from './context';

/** By component and part: the manifest of the last instance that had it. */
const latest = new WeakMap<Definition<never>, Map<string, Draft>>();

/** The same rendering, made of the last one's parts where it can be. Undefined unless the component comes in numbers. */
export function likeTheLast(definition: Definition<never>, rendering: Rendering): Rendering | undefined {
  if (!definition.repeated) return undefined;
  const models = latest.get(definition) ?? new Map<string, Draft>();
  latest.set(definition, models);
  const parts = rendering.parts
    .filter(({ when = true }) => when === true)
    .map((part) => {
      const model = models.get(part.id);
      const manifest = { ...part.manifest };
      // cdk8s makes its own copy of the metadata.
      for (const key of Object.keys(manifest).filter((key) => key !== 'metadata')) {
        manifest[key] = taken(alike(manifest[key], model?.[key]), model?.[key]);
      }
      models.set(part.id, manifest);
      return { ...part, manifest };
    });
  return { ...rendering, parts };
}

/** A serialized copy of a value, in which the model stands for all that equals it. */
function alike(value: unknown, model: unknown): unknown {
  const isList = Array.isArray(value);
  // Of two equal texts, only the model's stays in memory.
  if (!isList && !isPlain(value)) return value === model ? model : value;
  const comparable = isList ? Array.isArray(model) : isPlain(model);
  const fields = value as Record<string, unknown>;
  const keys = isList ? Object.keys(value) : sortedKeys(value);
  const set = keys.filter((key) => (isList ? fields[key] !== undefined : fields[key] != null));
  const models = set.map((key, index) => (comparable ? dig(model, isList ? index : key) : undefined));
  const copies = set.map((key, index) => alike(fields[key], models[index]));
  const isEqual = (copy: unknown, index: number): boolean => copy === models[index] && isData(copy);
  if (comparable && Object.keys(model as object).length === set.length && copies.every(isEqual)) return model;

  const parts = copies.map((copy, index) => taken(copy, models[index]));
  if (isList) return parts;
  const map = {};
  for (const [index, key] of set.entries()) setOwn(map, key, parts[index]);
  return map;
}

/** Anything else, such as a `Lazy`, is resolved anew each time that its object is serialized. */
const isData = (value: unknown): boolean =>
  typeof value !== 'function' &&
  (typeof value !== 'object' || value === null || Array.isArray(value) || isPlain(value));

/** Only the largest equal parts are marked, since each mark costs memory too. */
function taken(copy: unknown, model: unknown): unknown {
  const isCollection = Array.isArray(copy) || isPlain(copy);
  return copy === model && isCollection && !isShared(copy) ? share(copy) : copy;
}
