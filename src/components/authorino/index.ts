import type { Construct } from 'constructs';
import type { AuthorinoOptions, SharedOptions } from '../../../imports/options';
import type { WithConstructs } from '../../options/constructs';
import { overridableAttributes } from '../../tree/overridable';
import { type Endpoint, endpointOf, type Pods, podsOfOperand } from '../base/attributes';
import { Component } from '../base/component';
import { authorino } from './definition';
import { type Instance, instanceOf } from './instance';

/** The options of the stack's `authorino` section, and the shared settings. In a stack those default to the stack's. */
export interface AuthorinoProps extends Omit<AuthorinoOptions, 'enabled' | keyof SharedOptions>, SharedOptions {}

/** An Authorino server: authorino-operator and its resource by default, or a plain Deployment in direct mode. */
export class Authorino extends Component {
  static {
    overridableAttributes(this);
  }

  constructor(scope: Construct, id: string, props: WithConstructs<AuthorinoProps> = {}) {
    super(scope, id, authorino, props);
  }

  /** Its authorization ports, its OIDC server and its metrics. A port that is switched off is undefined. */
  override get endpoints(): Readonly<Record<'grpc' | 'http' | 'oidc' | 'metrics', Endpoint | undefined>> {
    const { objects, services, ports, listenerTls, oidcTls } = this.#instance();
    const at = (service: string, port: unknown, tls?: unknown): Endpoint | undefined =>
      port === 0 ? undefined : endpointOf(service, objects.namespace as string, port as number, tls === true);
    return {
      grpc: at(services.authorization, ports.grpc, listenerTls.enabled),
      http: at(services.authorization, ports.http, listenerTls.enabled),
      oidc: at(services.oidc, ports.oidc, oidcTls.enabled),
      metrics: at(services.metrics, ports.metrics),
    };
  }

  /** @internal */
  protected override pods(): Pods | undefined {
    const operand = this.operand();
    return operand ? podsOfOperand(operand, operand.podLabels, `${operand.name}-authorino`) : super.pods();
  }

  #instance(): Instance {
    const context = this.renderContext<AuthorinoOptions>();
    return instanceOf(context, context.options.fixed('name') ?? authorino.name, false);
  }
}
