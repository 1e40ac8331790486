import type { Construct } from 'constructs';
import type { SharedOptions, TrusteeOperatorOptions } from '../../../imports/options';
import type { WithConstructs } from '../../options/constructs';
import { Component } from '../base/component';
import { trusteeOperator } from './definition';

/** The options of the stack's `trustee.operator` section, and the shared settings but for their namespaces. */
export type TrusteeOperatorProps = WithConstructs<
  Omit<TrusteeOperatorOptions, 'enabled'> & Omit<SharedOptions, 'namespace' | 'resourceNamespace' | 'crds'>
>;

/** trustee-operator with its two CRDs, in a namespace of its own. Construct it before the tenants that it serves. */
export class TrusteeOperator extends Component {
  constructor(scope: Construct, id: string, props: TrusteeOperatorProps = {}) {
    super(scope, id, trusteeOperator, props);
  }
}
