import type { Construct } from 'constructs';
import type { KuadrantOperatorOptions, SharedOptions } from '../../../imports/options';
import { UmbrellaError } from '../../core/finding';
import type { WithConstructs } from '../../options/constructs';
import { overridableAttributes } from '../../tree/overridable';
import type { Endpoint } from '../base/attributes';
import { clusterOf } from '../base/cluster';
import { Component } from '../base/component';
import { kuadrantOperator } from './definition';
import { GATEWAY_PORTS } from './lines';

/** The options of the stack's `kuadrantOperator` section, and the shared settings. In a stack those default to the stack's. */
export interface KuadrantOperatorProps
  extends Omit<KuadrantOperatorOptions, 'enabled' | keyof SharedOptions>, SharedOptions {}

/** kuadrant-operator with its CRDs and the Kuadrant resource. It needs an `Authorino` and a `Limitador` beside it. */
export class KuadrantOperator extends Component {
  static {
    overridableAttributes(this);
  }

  constructor(scope: Construct, id: string, props: WithConstructs<KuadrantOperatorProps> = {}) {
    super(scope, id, kuadrantOperator, props);
    clusterOf(this).kuadrant = { construct: this, namespace: this.resolvedOptions().resourceNamespace };
    this.announce();
  }

  /** Its metrics, and the two ports that gateways call. Kuadrant 1.4 has neither of those, and reading one throws. */
  override get endpoints(): Readonly<Record<'metrics' | 'grpc' | 'wasm', Endpoint>> {
    const endpoints = { ...super.endpoints };
    for (const name of Object.keys(GATEWAY_PORTS).filter((each) => !endpoints[each])) {
      const get = (): never => {
        throw new UmbrellaError(`${this.node.path} has no port named ${name}, which was added in Kuadrant 1.5.0.`);
      };
      Object.defineProperty(endpoints, name, { get });
    }
    return endpoints as never;
  }
}
