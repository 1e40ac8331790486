/* eslint-disable @typescript-eslint/no-unsafe-declaration-merging -- the class's static block defines what its interface declares */
import type { INetworkPolicyPeer, IPodSelector, NetworkPolicyPeerConfig, PodSelectorConfig } from 'cdk8s-plus-28';
import { Construct, type IConstruct } from 'constructs';
import type { StackOptions } from '../../../imports/options';
import type { Schema } from '../../apis/schema';
import type { ComponentTemplate, Rendering } from '../../tree/definition';
import { fieldName, type Finding, OptionsError, UmbrellaError } from '../../core/finding';
import type { StringMap } from '../../core/manifest';
import type { Operand, PlanComponent } from '../../core/plan';
import { mark, marksOf } from '../../tree/marks';
import { advance } from '../../progress';
import { overridableAttributes } from '../../tree/overridable';
import type { Resource } from '../../tree/resource';
import { renderOpen } from '../../values/render-open';
import { OptionUsage, Settings } from '../../values/settings';
import { renderComponent } from '../release/render';
import { type ComponentService, ComponentServiceAccount, type Endpoint, type Pods, podsIn } from './attributes';
import { type Cluster, clusterOf, isAttached } from './cluster';
import type { Context, Definition } from './context';
import { imageSourcesOf } from './image-sources';
import { likeTheLast } from './likeness';
import { addPeer, selectorConfigOf } from './peers';
import { onlyObject, Placement } from './placement';
import { ResolvedOptions, standalone } from './resolved-options';
import { hasValue } from './server';
import { fromStencil } from './stencil';
import { warnInStockApp } from './warnings';

export interface Component {
  /** The namespace of its pods. */
  readonly namespace: string;
}

/**
 * A set of Kubernetes objects that are configured together. Its attributes describe the pods that do its work: for
 * Authorino, Limitador and a tenant, the server's and not the operator's. It is a peer and a pod selector for cdk8s-plus.
 */
export abstract class Component extends Construct implements INetworkPolicyPeer, IPodSelector {
  readonly #definition: Definition<never>;
  readonly #cluster: Cluster;
  readonly #placement = new Placement(this);
  #resolved: ResolvedOptions;
  /** What it needs and leaves to another component. */
  #unclaimed: readonly string[] = [];
  #provisionalErrors: readonly Finding[] = [];
  #serviceAccount?: ComponentServiceAccount;

  static {
    overridableAttributes<Component>(this, {
      get namespace(): string {
        return this.pods()?.namespace ?? (marksOf(this)?.component as PlanComponent).namespace;
      },
    });
  }

  /** @internal */
  protected constructor(scope: Construct, id: string, definition: Definition<never>, props: object) {
    super(scope, id);
    this.#definition = definition;
    const cluster = (this.#cluster = clusterOf(scope));
    const resolved = (this.#resolved =
      props instanceof ResolvedOptions
        ? props
        : (definition.standalone?.(this, props) ?? standalone(this, definition, props)));
    this.#render(resolved);
    cluster.components.set(this, () => this.renderAgain());
    advance('building');
    // The stack does the rest for its members.
    if (resolved === props) return;
    cluster.refresh();
    warnInStockApp(this);
    this.node.addValidation({ validate: () => this.#validate() });
  }

  /** The ServiceAccount of its pods. That is the namespace's `default` where they have none of their own. */
  get serviceAccount(): ComponentServiceAccount {
    const { serviceAccountName, namespace } = this.#requiredPods();
    return (this.#serviceAccount ??= new ComponentServiceAccount(this, 'Subject', serviceAccountName, namespace));
  }

  /** The Services in front of its pods, including those that an operator makes. */
  get services(): readonly ComponentService[] {
    return this.pods()?.services ?? [];
  }

  /** Where its ports are reached, by their names. */
  get endpoints(): Readonly<Record<string, Endpoint | undefined>> {
    return this.pods()?.endpoints ?? {};
  }

  /** A label selector that matches its pods, and no others in its namespace. */
  get podSelector(): { readonly matchLabels: StringMap } {
    return { matchLabels: { ...this.#requiredPods().selector } };
  }

  /** Its objects, in the order of their phases. */
  get objects(): readonly Resource[] {
    return this.#placement.objects;
  }

  /**
   * One of its objects, to patch.
   * @param name needed only when it has several of the kind
   */
  object(kind: string, name?: string): Resource {
    return this.#placement.handOut(onlyObject(this, this.objects, kind, name));
  }

  /** For cdk8s-plus. */
  toPodSelectorConfig(): PodSelectorConfig {
    return selectorConfigOf(this.#requiredPods());
  }

  /** For cdk8s-plus. */
  toNetworkPolicyPeerConfig(): NetworkPolicyPeerConfig {
    return { podSelector: this.toPodSelectorConfig() };
  }

  /** For cdk8s-plus, which calls it to write a policy for this end of a connection. */
  toPodSelector(): IPodSelector {
    addPeer(this, this.#requiredPods());
    return this;
  }

  /** @internal Where `allowTo` looks for a peer's ports. With none, it would open them all. */
  get containers(): object[] {
    return [{ ports: this.#requiredPods().ports.map((number) => ({ number })) }];
  }

  /** @internal */
  protected pods(): Pods | undefined {
    return podsIn(this.objects);
  }

  /** @internal The server that an operator runs for it, if any. */
  protected operand(): Operand | undefined {
    return marksOf(this)?.component?.operands?.[0];
  }

  /** @internal */
  protected resolvedOptions(): ResolvedOptions {
    return this.#resolved;
  }

  /** @internal What it is rendered from. */
  protected renderContext<Options>(usage = new OptionUsage(false), resolved = this.#resolved): Context<Options> {
    return {
      options: new Settings(resolved.options as Options, usage, resolved.path),
      stack: new Settings<StackOptions>(resolved.stack, usage),
      kuadrant: resolved.underKuadrant(this.#cluster, this.#definition.name),
      claim: (key) => this.#cluster.claim(key, this, this.#rank(key, resolved)),
    };
  }

  /** @internal Follows a change of its options or its surroundings. When that throws, the objects stay as they were. */
  protected renderAgain(): void {
    this.#render(this.#resolved.reread?.() ?? this.#resolved);
  }

  /** @internal Has the components that came earlier follow this one. A stack does that once for all its members. */
  protected announce(): void {
    if (this.#resolved.path.length === 0) this.#cluster.refresh(this.#cluster.components.keys());
  }

  #requiredPods(): Pods {
    const pods = this.pods();
    if (pods) return pods;
    throw new UmbrellaError(`${this.node.path} has no pods, so it has no ServiceAccount or pod selector.`);
  }

  /** A stack's own member brings what is shared. Failing that, the instance that configures an operator brings that. */
  #rank(key: string, { path, options }: ResolvedOptions): number {
    if (this.#definition.repeated) return 0;
    if (path.length > 0) return 2;
    return key === `${this.#definition.name}-operator` && hasValue(options.operator) ? 1 : 0;
  }

  #validate(): string[] {
    if (this.#provisionalErrors.length > 0) throw new OptionsError(this.#provisionalErrors);
    const holders = new Set(this.#unclaimed.map((key) => this.#cluster.holderOf(key) as IConstruct));
    return [...holders]
      .filter((holder) => !isAttached(holder))
      .map(
        ({ node }) =>
          `needs the operator or the CRDs that ${node.path} brought, which was removed from the app. Leave that one unconstructed instead, and this one brings them.`,
      );
  }

  #render(resolved: ResolvedOptions): void {
    const definition = this.#definition;
    const usage = new OptionUsage(false);
    const context = this.renderContext<never>(usage, resolved);
    const unclaimed: string[] = [];
    const claim = (key: string): boolean => context.claim(key) || (unclaimed.push(key), false);
    const inFull = (): Rendering => {
      const plain = renderComponent(definition, { ...context, claim });
      return likeTheLast(definition, plain) ?? plain;
    };
    const rendering = fromStencil(definition, resolved, claim) ?? inFull();
    const location = { path: this.node.path };
    const origin = (path: readonly (string | number)[]): string => {
      const place = resolved.originOf?.(path.slice(resolved.path.length));
      return place ? ` It is set in ${place}.` : '';
    };
    const findings = usage.rules.map(({ severity, path, message, remedy }): Finding => ({
      check: 'options',
      severity,
      location,
      field: fieldName(path),
      message,
      remedy: remedy + origin(path),
    }));
    const errors = findings.filter(({ severity }) => severity === 'error');
    if (errors.some(({ field }) => field !== resolved.provisional)) throw new OptionsError(errors);

    const description = rendering.describe();
    const sources = imageSourcesOf(definition, context, resolved.stack, description.images);
    this.#placement.update(rendering.parts);
    this.#resolved = resolved;
    this.#unclaimed = unclaimed;
    this.#provisionalErrors = errors;
    mark(this, {
      warnings: [...resolved.warnings, ...findings.filter(({ severity }) => severity !== 'error')],
      component: { id: location.path, name: definition.name, options: resolved.options, ...description, ...sources },
    });
  }

  /**
   * @internal The template of a component that the app constructs, and of no other construct. Its own props are the
   * app's, and stand. What it inherits is left open, so that a chart's values reach it.
   */
  static templateOf(construct: IConstruct, stackSchema: Schema): ComponentTemplate | undefined {
    if (!(#definition in construct)) return undefined;
    const [definition, resolved, { path }] = [construct.#definition, construct.#resolved, construct.node];
    if (!resolved.inherits || definition.repeated) return undefined;
    const render = (usage: OptionUsage): ComponentTemplate => {
      const own = new OptionUsage(false);
      const { parts } = renderComponent(definition, {
        ...construct.renderContext(usage),
        options: new Settings(resolved.options as never, own),
      });
      usage.rules.push(...own.rules.map((rule) => ({ ...rule, message: `in the app's ${path}, ${rule.message}` })));
      return { name: definition.name, component: path, enabled: true, parts, usage };
    };
    return renderOpen([stackSchema], render, resolved.inherits);
  }
}
