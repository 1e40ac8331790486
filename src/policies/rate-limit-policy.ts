import type { Construct } from 'constructs';
import type { InheritedLimits, RateLimitPolicySpec, TokenRateLimitPolicySpec } from '../../imports';
import { spellDuration } from '../options/constructs';
import { and, gt, matches, not, type Opt, type Val } from '../values';
import { currentOf, guarded } from '../values/token';
import type { ReadyMadePolicyProps } from './auth-policy';
import { PendingConstruct } from './pending-construct';
import { TypedResource, type TypedResourceProps } from './typed-resource';
import { byUser } from './user-counter';

/** The options of `perUser`. */
export interface PerUserOptions {
  /** How many one user may have in a window. */
  readonly limit: number;
  /** The length of the window, such as `10s`, `1m` or `24h`, or a cdk8s `Duration`. */
  readonly window: string | { toSeconds(options: { integral: boolean }): number };
  /**
   * A CEL expression that names the user, on one line and with single quotes. A request that lacks a header which it
   * reads is exempt from this limit.
   * @default 'auth.identity.userid', which each of `AuthPolicy`'s factories provides
   */
  readonly user?: string;
}

function checkedLimit(pending: PendingConstruct, given: number): number {
  const [limit, remedy] = [currentOf(given), 'Give a whole number, 0 or more.'];
  if (!Number.isSafeInteger(limit) || limit < 0) {
    throw pending.error('limit', `${JSON.stringify(limit)} is not a count.`, remedy);
  }
  return guarded(given, { holds: (count) => not(gt(0, count)), message: 'is not a count', remedy });
}

/** The CRD also takes ms, but Limitador's windows are whole seconds, and one of no length limits nothing. */
const isWindow = (window: Opt<string>): Val<boolean> =>
  and(matches(window, '^([0-9]{1,5}[hms]){1,3}$'), matches(window, '[1-9]'));

function checkedWindow(pending: PendingConstruct, given: PerUserOptions['window']): string {
  const isDuration = typeof given === 'object' && 'toSeconds' in given;
  const window = isDuration ? spellDuration(given.toSeconds({ integral: false }) * 1000) : given;
  const remedy = 'Give one second or more in h, m and s, as in 30s or 1h30m. A day is 24h.';
  if (isWindow(currentOf(window)) !== true) {
    throw pending.error('window', `${JSON.stringify(currentOf(window))} is not a window.`, remedy);
  }
  return guarded(window, { holds: isWindow, message: 'is not a window', remedy });
}

function perUserLimits(
  pending: PendingConstruct,
  props: ReadyMadePolicyProps & PerUserOptions,
): InheritedLimits['limits'] {
  pending.checkProps(props, ['targetRef', 'limit', 'window'], ['metadata', 'user']);
  const rate = { limit: checkedLimit(pending, props.limit), window: checkedWindow(pending, props.window) };
  return { 'per-user': { rates: [rate], ...byUser(pending, props.targetRef, props.user) } };
}

/** Props of `RateLimitPolicy`. */
export type RateLimitPolicyProps = TypedResourceProps<RateLimitPolicySpec, 'Gateway' | 'HTTPRoute' | 'GRPCRoute'>;

/** Limits the number of requests to a gateway or route. */
export class RateLimitPolicy extends TypedResource<'RateLimitPolicy'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: 'kuadrant.io/v1', kind: 'RateLimitPolicy' } as const;

  /** So many requests in each window for each user. It needs an `AuthPolicy` over the same requests. */
  static perUser(scope: Construct, id: string, props: ReadyMadePolicyProps & PerUserOptions): RateLimitPolicy {
    const limits = perUserLimits(new PendingConstruct(scope, id), props);
    return new RateLimitPolicy(scope, id, { metadata: props.metadata, spec: { targetRef: props.targetRef, limits } });
  }

  constructor(scope: Construct, id: string, props: RateLimitPolicyProps) {
    super(scope, id, props, { ...RateLimitPolicy.GVK, targets: ['Gateway', 'HTTPRoute', 'GRPCRoute'] });
  }
}

/** Props of `TokenRateLimitPolicy`. */
export type TokenRateLimitPolicyProps = TypedResourceProps<TokenRateLimitPolicySpec, 'Gateway' | 'HTTPRoute'>;

/** Limits the language model tokens that responses report under `usage.total_tokens`. */
export class TokenRateLimitPolicy extends TypedResource<'TokenRateLimitPolicy'> {
  /** Its API version and kind. */
  static readonly GVK = { apiVersion: 'kuadrant.io/v1alpha1', kind: 'TokenRateLimitPolicy' } as const;

  /** So many tokens in each window for each user. It needs an `AuthPolicy` over the same requests. */
  static perUser(
    scope: Construct,
    id: string,
    props: ReadyMadePolicyProps<'Gateway' | 'HTTPRoute'> & PerUserOptions,
  ): TokenRateLimitPolicy {
    const limits = perUserLimits(new PendingConstruct(scope, id), props);
    return new TokenRateLimitPolicy(scope, id, {
      metadata: props.metadata,
      spec: { targetRef: props.targetRef, limits },
    });
  }

  constructor(scope: Construct, id: string, props: TokenRateLimitPolicyProps) {
    super(scope, id, props, { ...TokenRateLimitPolicy.GVK, targets: ['Gateway', 'HTTPRoute'] });
  }
}
