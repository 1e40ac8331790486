import type { WorkloadOptions } from '../../../imports/options';
import type { Draft, Part } from '../../tree/definition';
import { isClusterScoped } from '../../core/kinds';
import { type Identity, standardLabels } from '../../values/labels';
import type { StringMap } from '../../core/manifest';
import type { Phase } from '../../core/phase';
import { merge, named, type Opt, unlessEmpty, type Val } from '../../values';
import type { Settings } from '../../values/settings';

/** An object without the metadata that all of its component's objects share. */
export interface Sketch {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: Val<string>;
  /** @default the component's */
  readonly namespace?: Val<string>;
  /** Labels besides the standard ones, such as upstream's. */
  readonly labels?: Opt<object>;
  readonly annotations?: Opt<object>;
  readonly when?: Val<boolean>;
  readonly [field: string]: unknown;
}

/** Makes the objects of one program, each with its labels and the user's additions. */
export class Objects {
  readonly userLabels: Opt<StringMap>;
  readonly #userAnnotations: Opt<StringMap>;
  readonly #standard: Val<object>;

  constructor(
    readonly identity: Identity,
    readonly namespace: Val<string>,
    options?: Settings<Pick<WorkloadOptions, 'labels' | 'annotations'>>,
  ) {
    this.userLabels = options?.value('labels');
    this.#userAnnotations = options?.value('annotations');
    // Ours come last: a user's label must never change what a selector matches.
    this.#standard = named(`${identity.name}.labels`, merge(this.userLabels, standardLabels(identity)));
  }

  /** The user's and the standard labels over `weaker`, and under `own`. */
  labels(own?: Opt<object>, weaker?: Opt<object>): Val<object> {
    return own === undefined && weaker === undefined ? this.#standard : merge(weaker, this.#standard, own);
  }

  part(id: string, phase: Phase, { name, namespace, labels, annotations, when, ...body }: Sketch): Part {
    const metadata: Draft['metadata'] = {
      name,
      namespace: isClusterScoped(body) ? undefined : (namespace ?? this.namespace),
      labels: this.labels(labels),
      annotations: unlessEmpty(
        annotations === undefined ? this.#userAnnotations : merge(this.#userAnnotations, annotations),
      ),
    };
    return { id, phase, when, manifest: Object.assign(body, { metadata }) };
  }
}
