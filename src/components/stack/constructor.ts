/** A class's constructor cannot return a type that depends on its props, so the stack is exported with this one. */
import type { Construct } from 'constructs';
import type { WithConstructs } from '../../options/constructs';
import type { Authorino } from '../authorino';
import type { KuadrantOperator } from '../kuadrant-operator';
import type { Limitador } from '../limitador';
import { type KuadrantStackProps, KuadrantStack as Stack } from '.';

/** A stack whose props leave kuadrant-operator on. It has both servers, since it is refused without them. */
export interface StackWithKuadrant extends Stack {
  readonly kuadrantOperator: KuadrantOperator;
  readonly authorino: Authorino;
  readonly limitador: Limitador;
}

/** The type of the class `KuadrantStack`. */
export interface KuadrantStackConstructor extends Pick<typeof Stack, keyof typeof Stack> {
  // The type parameter hides this signature from `extends`, which needs one return type. The compiler makes it `any`
  // when it compares constructors, and the plain type for that case keeps a subclass a `typeof KuadrantStack`.
  new <On extends true>(
    scope: Construct,
    id: string,
    props?: WithConstructs<KuadrantStackProps> & { readonly kuadrantOperator?: { readonly enabled?: On } },
  ): unknown extends On ? Stack : StackWithKuadrant;
  new (scope: Construct, id: string, props?: WithConstructs<KuadrantStackProps>): Stack;
}

/** Everything for one cluster. */
export type KuadrantStack = Stack;

/**
 * Everything for one cluster. Components below it take its shared settings. Your own objects can go below it, where
 * they default to its namespace, or in any other chart of the app.
 */
export const KuadrantStack = Stack as KuadrantStackConstructor;
