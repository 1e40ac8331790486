import type { Construct } from 'constructs';
import type { LimitadorOptions, SharedOptions } from '../../../imports/options';
import type { WithConstructs } from '../../options/constructs';
import { overridableAttributes } from '../../tree/overridable';
import { type Endpoint, endpointOf, type Pods, podsOfOperand } from '../base/attributes';
import { Component } from '../base/component';
import { limitador } from './definition';
import { type Instance, instanceOf } from './instance';

/** The options of the stack's `limitador` section, and the shared settings. In a stack those default to the stack's. */
export interface LimitadorProps extends Omit<LimitadorOptions, 'enabled' | keyof SharedOptions>, SharedOptions {}

/** A Limitador server: limitador-operator and its resource by default, or a plain Deployment in direct mode. */
export class Limitador extends Component {
  static {
    overridableAttributes(this);
  }

  constructor(scope: Construct, id: string, props: WithConstructs<LimitadorProps> = {}) {
    super(scope, id, limitador, props);
  }

  /** Envoy's rate limit protocol, and the HTTP API, which also serves the metrics. */
  override get endpoints(): Readonly<Record<'grpc' | 'http', Endpoint>> {
    const { workload, objects, ports } = this.#instance();
    const at = (port: unknown): Endpoint => endpointOf(workload, objects.namespace as string, port as number);
    return { grpc: at(ports.grpc), http: at(ports.http) };
  }

  /** @internal */
  protected override pods(): Pods | undefined {
    const operand = this.operand();
    return operand ? podsOfOperand(operand, this.#instance().selector) : super.pods();
  }

  #instance(): Instance {
    const context = this.renderContext<LimitadorOptions>();
    return instanceOf(context, context.options.fixed('name') ?? limitador.name, false);
  }
}
