import type { Construct } from 'constructs';
import type { SharedOptions, TrusteeOperatorOptions } from '../../../imports/options';
import type { WithConstructs } from '../../options/constructs';
import { Component } from '../base/component';
import { trusteeOperator } from './definition';

/** The options of the stack's `trustee.operator` section, and the shared settings but for their namespaces. */
export interface TrusteeOperatorProps
  extends Omit<TrusteeOperatorOptions, 'enabled'>, Omit<SharedOptions, 'namespace' | 'resourceNamespace' | 'crds'> {}

/** trustee-operator with its two CRDs, in a namespace of its own. */
export class TrusteeOperator extends Component {
  constructor(scope: Construct, id: string, props: WithConstructs<TrusteeOperatorProps> = {}) {
    super(scope, id, trusteeOperator, props);
    this.announce();
  }
}
