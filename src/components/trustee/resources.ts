import type { TrusteeContainerOptions } from '../../../imports/options';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import type { Tenant } from './tenant';

export type Measure = 'cpu' | 'memory';
export type Side = 'requests' | 'limits';
type Quantity = string | number;
type Amounts = Readonly<Record<Side, Readonly<Record<Measure, v.Val<Quantity>>>>>;

/** A container's resources. `field` is all of them, and `amounts` the four that are always there. */
export interface Sized {
  readonly container: string;
  readonly when: v.Val<boolean>;
  readonly amounts: Amounts;
  readonly field: object;
}

export const MEASURES = ['cpu', 'memory'] as const;
export const SIDES = ['requests', 'limits'] as const;
export const UNIT = { cpu: 'm', memory: 'Mi' } as const;

/** Those of upstream's chart. */
const DEFAULTS = {
  kbs: { requests: { cpu: '250m', memory: '256Mi' }, limits: { cpu: '2', memory: '2Gi' } },
  as: { requests: { cpu: '500m', memory: '1Gi' }, limits: { cpu: '4', memory: '4Gi' } },
  rvps: { requests: { cpu: '100m', memory: '128Mi' }, limits: { cpu: '1', memory: '1Gi' } },
};

export const above = (measure: Measure, a: v.Opt<Quantity>, b: v.Opt<Quantity>): v.Val<boolean> =>
  v.gt(v.quantity(a, UNIT[measure]), v.quantity(b, UNIT[measure]));

/** A quota admits only pods that state all four amounts, so a default fills each gap, and yields to what is given. */
function sized(
  container: keyof typeof DEFAULTS,
  options: Settings<Pick<TrusteeContainerOptions, 'resources'>>,
  when: v.Val<boolean>,
): Sized {
  const [given, fallback] = [options.value('resources'), DEFAULTS[container]];
  if (given === undefined) return { container, when, amounts: fallback, field: fallback };
  const amounts = { requests: {}, limits: {} } as Record<Side, Record<Measure, v.Val<Quantity>>>;
  for (const measure of MEASURES) {
    const [request, limit] = SIDES.map((side) => v.get(v.get(given, side), measure) as v.Opt<Quantity>);
    const [low, high] = [fallback.requests[measure], fallback.limits[measure]];
    const capped = v.and(v.isSet(limit), above(measure, low, limit));
    const name = (side: Side): string => `trustee.${container}.${side}.${measure}`;
    amounts.requests[measure] = v.named(
      name('requests'),
      v.orElse(request, v.when(capped, limit, low)) as v.Val<Quantity>,
    );
    amounts.limits[measure] = v.named(
      name('limits'),
      v.orElse(limit, v.when(above(measure, request, high), request, high)) as v.Val<Quantity>,
    );
    options.refuse(
      v.and(v.isSet(limit), above(measure, request, limit)),
      `resources.requests.${measure}`,
      'is above its limit',
      'Lower the request, or raise the limit.',
    );
  }
  const [requests, limits] = SIDES.map((side) => v.merge(v.get(given, side), amounts[side]));
  return { container, when, amounts, field: v.named(`trustee.${container}.resources`, { requests, limits }) };
}

export type Sizes = Readonly<Record<keyof typeof DEFAULTS, Sized>>;

export function sizesOf({ options, microservices }: Tenant): Sizes {
  return {
    kbs: sized('kbs', options, true),
    as: sized('as', options.section('attestationService'), microservices),
    rvps: sized('rvps', options.section('rvps'), microservices),
  };
}

/** The total of the largest pod that the defaults make, in `UNIT`s. */
export const largestDefault = (side: Side, measure: Measure): number => LARGEST[side][measure];

const sum = (side: Side, measure: Measure): number =>
  Object.values(DEFAULTS).reduce(
    (total, each) => total + (v.quantity(each[side][measure], UNIT[measure]) as number),
    0,
  );
const LARGEST = {
  requests: { cpu: sum('requests', 'cpu'), memory: sum('requests', 'memory') },
  limits: { cpu: sum('limits', 'cpu'), memory: sum('limits', 'memory') },
};

/** One pod's total, in `UNIT`s. */
export function podTotal(sizes: Sizes, side: Side, measure: Measure): v.Val<number> {
  const of = ({ when, amounts }: Sized): v.Opt<number> =>
    when === false ? undefined : v.when(when, v.quantity(amounts[side][measure], UNIT[measure]));
  return v.named(`trustee.pod.${side}.${measure}`, v.add(of(sizes.kbs), v.add(of(sizes.as), of(sizes.rvps))));
}
