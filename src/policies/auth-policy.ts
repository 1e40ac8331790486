import type { ApiObjectMetadata } from 'cdk8s';
import type { Construct } from 'constructs';
import type { AuthPolicySpec, AuthRules } from '../../imports';
import { apiKeyRules, type ApiKeyOptions, labelKeys } from './auth/api-key';
import { jwtRules, type JwtOptions } from './auth/jwt';
import { kubernetesRules, type KubernetesTokenOptions } from './auth/kubernetes';
import type { ObjectOrReference } from './reference';
import { PendingConstruct } from './pending-construct';
import { TypedResource, type TypedResourceProps } from './typed-resource';
import { noteAuthenticated } from './user-counter';

type Target = 'Gateway' | 'HTTPRoute' | 'GRPCRoute';

/** Props of `AuthPolicy`. */
export type AuthPolicyProps = TypedResourceProps<AuthPolicySpec, Target>;

/** What every ready-made policy takes. */
export interface ReadyMadePolicyProps<Kind extends string = Target> {
  /** What the policy applies to: a gateway, a route, or one listener or rule. */
  readonly targetRef: ObjectOrReference<Kind>;
  /** @default a name made from the construct's path, in the chart's namespace or else in the target's */
  readonly metadata?: ApiObjectMetadata;
}

/**
 * Authenticates and authorizes the requests to a gateway or route. Each of the factories also passes the caller's id
 * on as `auth.identity.userid`, which `RateLimitPolicy.perUser` counts by.
 */
export class AuthPolicy extends TypedResource<'AuthPolicy'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: 'kuadrant.io/v1', kind: 'AuthPolicy' } as const;

  /** Lets in the callers who send an API key that is in a labelled Secret. */
  static apiKey(scope: Construct, id: string, props: ReadyMadePolicyProps & ApiKeyOptions): AuthPolicy {
    const pending = new PendingConstruct(scope, id);
    pending.checkProps(props, ['targetRef', 'keyLabels'], ['metadata', 'keys', 'allNamespaces', 'credentials']);
    const policy = AuthPolicy.withRules(scope, id, props, apiKeyRules(pending, props));
    labelKeys(props);
    return policy;
  }

  /** Lets in the callers who send a valid JSON Web Token of one issuer. */
  static jwt(scope: Construct, id: string, props: ReadyMadePolicyProps & JwtOptions): AuthPolicy {
    const pending = new PendingConstruct(scope, id);
    pending.checkProps(
      props,
      ['targetRef', 'issuerUrl'],
      ['metadata', 'jwksUrl', 'audiences', 'userClaim', 'credentials'],
    );
    return AuthPolicy.withRules(scope, id, props, jwtRules(pending, props));
  }

  /** Lets in some of the cluster's own service accounts, users and groups, by their tokens. */
  static kubernetesToken(
    scope: Construct,
    id: string,
    props: ReadyMadePolicyProps & KubernetesTokenOptions,
  ): AuthPolicy {
    const pending = new PendingConstruct(scope, id);
    pending.checkProps(props, ['targetRef', 'subjects', 'audiences'], ['metadata']);
    return AuthPolicy.withRules(scope, id, props, kubernetesRules(pending, props));
  }

  private static withRules(scope: Construct, id: string, props: ReadyMadePolicyProps, rules: AuthRules): AuthPolicy {
    const policy = new AuthPolicy(scope, id, { metadata: props.metadata, spec: { targetRef: props.targetRef, rules } });
    noteAuthenticated(scope, props.targetRef);
    return policy;
  }

  constructor(scope: Construct, id: string, props: AuthPolicyProps) {
    super(scope, id, props, {
      ...AuthPolicy.GVK,
      targets: ['Gateway', 'HTTPRoute', 'GRPCRoute'],
      secretsWithKuadrant: true,
    });
  }
}
