import type { StackOptions, WorkloadOptions } from '../../../imports/options';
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
  readonly #commonLabels: Opt<StringMap>;
  readonly #userLabels: Opt<StringMap>;
  readonly #userAnnotations: Val<object>;
  readonly #standard: Val<object>;

  constructor(
    readonly identity: Identity,
    readonly namespace: Val<string>,
    options: Settings<Pick<WorkloadOptions, 'labels' | 'annotations'>> | undefined,
    stack: Settings<StackOptions>,
  ) {
    this.#commonLabels = stack.value('commonLabels');
    this.#userLabels = options?.value('labels');
    const annotations = merge(stack.value('commonAnnotations'), options?.value('annotations'));
    this.#userAnnotations = named(`${identity.name}.annotations`, annotations);
    // Ours come last: a user's label must never change what a selector matches.
    this.#standard = named(
      `${identity.name}.labels`,
      merge(this.#commonLabels, this.#userLabels, standardLabels(identity)),
    );
  }

  /** From the weakest to the strongest: the stack's labels, `podLabels`, the component's, the standard ones, and `own`. */
  labels(own?: Opt<object>, podLabels?: Opt<object>): Val<object> {
    if (podLabels === undefined) return own === undefined ? this.#standard : merge(this.#standard, own);
    return merge(this.#commonLabels, podLabels, this.#userLabels, standardLabels(this.identity), own);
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
