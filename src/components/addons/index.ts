import { Construct } from 'constructs';
import type { Resource } from '../../tree/resource';
import { isAttached, stackOptionsIn } from '../base/cluster';
import { onlyObject } from '../base/placement';
import { validated } from '../base/resolved-options';
import { warnInStockApp } from '../base/warnings';
import { type AddonProps, propsSchema } from './options';

export type { AddonProps } from './options';

/**
 * A Helm chart or a set of manifests as a component, as an entry of a stack's `addons` makes one. Add-ons are applied
 * in the order in which they are constructed, and before everything else. `umbrella vendor` fetches the chart.
 */
export class Addon extends Construct {
  /** The namespace of its objects that name none. */
  readonly namespace: string;
  /** Its objects, in apply order. */
  readonly objects: readonly Resource[];

  constructor(scope: Construct, id: string, props: AddonProps) {
    const listed = stackOptionsIn(scope)?.addons?.indexOf(props) ?? -1;
    const [options] = listed < 0 ? validated<AddonProps>(scope, id, propsSchema, props ?? {}) : [props];
    super(scope, id);
    const { build } = require('./build') as typeof import('./build');
    const { namespace, objects } = build(this, options, listed < 0 ? id : `addons[${listed}]`);
    this.namespace = namespace;
    this.objects = objects;
    warnInStockApp(this);
    // In a stack its objects are in the charts of their steps, and would stay behind.
    const removal = `${this.node.path} was removed from the tree, which does not remove its objects. Do not add it instead.`;
    objects[0]?.node.addValidation({ validate: () => (isAttached(this) ? [] : [removal]) });
  }

  /**
   * One of its objects, to patch.
   * @param name needed only when it has several of the kind
   */
  object(kind: string, name?: string): Resource {
    return onlyObject(this, this.objects, kind, name);
  }
}
