import type { Construct } from 'constructs';
import { UmbrellaError } from '../core/finding';
import { marksOf } from '../tree/marks';

/** A construct that is about to be made, and so has no path of its own to put in an error yet. */
export class PendingConstruct {
  constructor(
    readonly scope: Construct,
    private readonly id: string,
  ) {}

  error(field: string, cause: string, remedy: string): UmbrellaError {
    return new UmbrellaError(
      `${[this.scope.node.path, this.id].filter(Boolean).join('/')}: ${field}: ${cause}\n  ${remedy}`,
    );
  }

  /** Apps often run with no type check, and a mistyped prop that was ignored could leave an API open. */
  checkProps(props: object | undefined, required: readonly string[], optional: readonly string[]): void {
    const known = [...required, ...optional];
    const given = new Map(Object.entries(props ?? {}));
    for (const name of given.keys()) {
      if (known.includes(name)) continue;
      const hint = known.includes('spec') ? " The resource's own fields go under spec." : '';
      throw this.error(name, 'there is no such prop.', `The props are ${known.join(', ')}.${hint}`);
    }
    const missing = required.find((name) => given.get(name) == null);
    if (missing) throw this.error(missing, 'this prop is missing.', `Give ${required.join(', ')}.`);
  }

  /** Kuadrant's namespace, when the construct is made inside a stack. */
  get stackNamespace(): string | undefined {
    return this.scope.node.scopes.map((scope) => marksOf(scope)?.stack?.namespace).findLast(Boolean);
  }
}
