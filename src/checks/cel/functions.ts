import { append } from '../lib/fields';
import { KUBERNETES } from './kubernetes';
import type { Overload } from './overload';
import { STANDARD } from './standard';
import { noOverload, typeOf, Unsupported, type Value } from './values';

const byName = new Map<string, Overload[]>();
for (const form of [...STANDARD, ...KUBERNETES]) append(byName, `${form.name}/${form.parameters.length}`, form);

/** A function that picks its form by the types of its arguments. */
export function findFunction(name: string, count: number): (args: readonly Value[]) => Value {
  const forms = byName.get(`${name}/${count}`);
  if (!forms) throw new Unsupported(`the function ${name} is not implemented`);
  return (args) => {
    const form = forms.find(({ parameters }) =>
      parameters.every((type, index) => type === 'any' || type === typeOf(args[index] as Value)),
    );
    return form ? form.run(...(args as never[])) : noOverload(name, ...args);
  };
}
