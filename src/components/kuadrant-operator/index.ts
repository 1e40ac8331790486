import type { Construct } from 'constructs';
import type { KuadrantOperatorOptions, SharedOptions } from '../../../imports/options';
import type { WithConstructs } from '../../options/constructs';
import { Component } from '../base/component';
import { kuadrantOperator } from './definition';

/** The options of the stack's `kuadrantOperator` section, and the shared settings. In a stack those default to the stack's. */
export type KuadrantOperatorProps = WithConstructs<
  Omit<KuadrantOperatorOptions, 'enabled' | keyof SharedOptions> & SharedOptions
>;

/** kuadrant-operator with its CRDs and the Kuadrant resource. It needs an `Authorino` and a `Limitador` beside it. */
export class KuadrantOperator extends Component {
  constructor(scope: Construct, id: string, props: KuadrantOperatorProps = {}) {
    super(scope, id, kuadrantOperator, props);
    this.announceKuadrant();
  }
}
