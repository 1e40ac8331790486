import { JsonPatch } from 'cdk8s';
import type { StackOptions } from '../../../imports/options';
import { OptionsError } from '../../core/finding';
import { dig } from '../../core/manifest';
import { nearest } from '../../options/nearest';
import type { Component } from '../base/component';

/** Applies the `patches` option. One that finds no object, or no place in it, is an error and is never passed over. */
export function applyPatches(
  path: string,
  { patches = [] }: StackOptions,
  components: readonly Pick<Component, 'objects'>[],
): void {
  for (const [index, { kind, name, namespace, patch }] of patches.entries()) {
    const refuse = (field: string, message: string, remedy: string): OptionsError =>
      new OptionsError([
        {
          check: 'options',
          severity: 'error',
          location: { path },
          field: `patches[${index}]${field}`,
          message,
          remedy,
        },
      ]);
    const ofKind = components.flatMap(({ objects }) => objects.filter((object) => object.kind === kind));
    const [object, second] = ofKind.filter(
      (each) => each.name === name && (namespace === undefined || each.metadata.namespace === namespace),
    );
    if (second) throw refuse('', `the stack has a ${kind} ${name} in several namespaces`, 'Add its namespace.');
    if (!object) {
      const meant = nearest(name, [...new Set(ofKind.map((each) => each.name))]);
      const remedy =
        meant?.close && meant.name !== name
          ? `Did you mean ${meant.name}?`
          : '`umbrella synth --out -` shows the objects.';
      throw refuse('', `no component of the stack has a ${kind} ${namespace ? `${namespace}/` : ''}${name}`, remedy);
    }
    for (const [at, { op, path: pointer, value }] of patch.entries()) {
      if (op !== 'remove' && value === undefined) throw refuse(`.patch[${at}]`, 'has no value', 'Add "value".');
      const operation = op === 'remove' ? JsonPatch.remove(pointer) : JsonPatch[op](pointer, value);
      if (!fits(object.toJson(), operation, op === 'add' ? parentOf(pointer) : pointer)) {
        const message =
          op === 'test' ? `${pointer} has another value` : `cannot ${op} ${pointer}: there is no such place`;
        throw refuse(`.patch[${at}]`, `in ${kind} ${name}, ${message}`, '`umbrella synth --out -` shows the object.');
      }
      object.addJsonPatch(operation);
    }
  }
}

const parentOf = (pointer: string): string => pointer.slice(0, pointer.lastIndexOf('/'));

/** The library lets some operations on a missing field pass, so the place that one needs is looked up first. */
function fits(manifest: object, operation: JsonPatch, needed: string): boolean {
  const keys = needed.split('/').slice(1);
  if (dig(manifest, ...keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'))) === undefined) return false;
  try {
    JsonPatch.apply(manifest, operation);
    return true;
  } catch {
    return false;
  }
}
