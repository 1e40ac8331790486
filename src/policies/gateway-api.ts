import type { Construct } from 'constructs';
import type { GatewaySpec, GRPCRouteSpec, HTTPRouteSpec, ReferenceGrantSpec } from '../../imports';
import { madeElsewhere, type Reference, type ReferenceOptions } from './reference';
import { TypedResource, type TypedResourceProps } from './typed-resource';

const GROUP = 'gateway.networking.k8s.io';

/** Props of `Gateway`. */
export type GatewayProps = TypedResourceProps<GatewaySpec>;

/** A Gateway API gateway. Its CRD and its controller come with your gateway provider. */
export class Gateway extends TypedResource<'Gateway'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: `${GROUP}/v1`, kind: 'Gateway' } as const;

  /** A Gateway that is made elsewhere. Its `section` picks a listener. */
  static fromName(name: string, options?: ReferenceOptions): Reference<'Gateway'> {
    return madeElsewhere(GROUP, 'Gateway', name, options);
  }

  constructor(scope: Construct, id: string, props: GatewayProps) {
    super(scope, id, props, { ...Gateway.GVK });
  }

  /** One listener, as the parent of a route or the target of a policy. */
  listener(name: string): Reference<'Gateway'> {
    return this.section('listener', name);
  }
}

/** Props of `HttpRoute`. */
export type HttpRouteProps = TypedResourceProps<HTTPRouteSpec>;

/** Sends a gateway's HTTP requests to Services. */
export class HttpRoute extends TypedResource<'HTTPRoute'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: `${GROUP}/v1`, kind: 'HTTPRoute' } as const;

  /** An HTTPRoute that is made elsewhere. Its `section` picks a rule. */
  static fromName(name: string, options?: ReferenceOptions): Reference<'HTTPRoute'> {
    return madeElsewhere(GROUP, 'HTTPRoute', name, options);
  }

  constructor(scope: Construct, id: string, props: HttpRouteProps) {
    super(scope, id, props, { ...HttpRoute.GVK });
  }

  /** One named rule, as the target of a policy. */
  rule(name: string): Reference<'HTTPRoute'> {
    return this.section('rule', name);
  }
}

/** Props of `GrpcRoute`. */
export type GrpcRouteProps = TypedResourceProps<GRPCRouteSpec>;

/** Sends a gateway's gRPC calls to Services. */
export class GrpcRoute extends TypedResource<'GRPCRoute'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: `${GROUP}/v1`, kind: 'GRPCRoute' } as const;

  /** A GRPCRoute that is made elsewhere. Its `section` picks a rule. */
  static fromName(name: string, options?: ReferenceOptions): Reference<'GRPCRoute'> {
    return madeElsewhere(GROUP, 'GRPCRoute', name, options);
  }

  constructor(scope: Construct, id: string, props: GrpcRouteProps) {
    super(scope, id, props, { ...GrpcRoute.GVK });
  }

  /** One named rule, as the target of a policy. */
  rule(name: string): Reference<'GRPCRoute'> {
    return this.section('rule', name);
  }
}

/** Props of `ReferenceGrant`. */
export type ReferenceGrantProps = TypedResourceProps<ReferenceGrantSpec>;

/** Lets routes or gateways of other namespaces refer to Services or Secrets in this one. */
export class ReferenceGrant extends TypedResource<'ReferenceGrant'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: `${GROUP}/v1beta1`, kind: 'ReferenceGrant' } as const;

  constructor(scope: Construct, id: string, props: ReferenceGrantProps) {
    super(scope, id, props, { ...ReferenceGrant.GVK });
  }
}
