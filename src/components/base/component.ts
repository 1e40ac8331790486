import { Chart } from 'cdk8s';
import { Construct } from 'constructs';
import type { StackOptions } from '../../../imports/options';
import type { ComponentTemplate, Part, Rendering } from '../../tree/definition';
import { fieldName, type Finding, OptionsError, UmbrellaError } from '../../core/finding';
import { mark } from '../../tree/marks';
import { advance } from '../../progress';
import { Resource, type ResourceProps } from '../../tree/resource';
import { OptionUsage, Settings } from '../../values/settings';
import { type Cluster, clusterOf, hostOf } from './cluster';
import type { Definition } from './context';
import { ResolvedOptions, standalone } from './resolved-options';
import { fromStencil } from './stencil';
import { warnInStockApp } from './warnings';

/** A set of Kubernetes objects that are configured together. */
export abstract class Component extends Construct {
  readonly #render: () => Rendering;
  readonly #cluster: Cluster;
  readonly #resourceNamespace: string;
  readonly #objects = new Map<string, Resource>();

  /** @internal */
  protected constructor(scope: Construct, id: string, definition: Definition<never>, props: object) {
    super(scope, id);
    const cluster = (this.#cluster = clusterOf(scope));
    const resolved =
      props instanceof ResolvedOptions
        ? props
        : (definition.standalone?.(this, props) ?? standalone(this, definition, props));
    this.#resourceNamespace = resolved.resourceNamespace;
    this.#render = () => this.#renderWith(definition, resolved, cluster);
    this.#place(this.#render().parts);
    if (resolved.inherits && !definition.repeated) mark(this).template = () => this.#templateWith(definition, resolved);
    advance('building');
    // The stack speaks for its members.
    if (resolved !== props) warnInStockApp(this);
  }

  /** Its objects, in the order of their phases. */
  get objects(): readonly Resource[] {
    return [...this.#objects.values()];
  }

  /**
   * One of its objects, to patch.
   * @param name needed only when it has several of the kind
   */
  object(kind: string, name?: string): Resource {
    const found = this.objects.filter((object) => object.kind === kind && (name ?? object.name) === object.name);
    if (found[0] && found.length === 1) return found[0];
    const known = (found.length > 0 ? found : this.objects).map((object) => `${object.kind} ${object.name}`);
    const problem =
      found.length > 0 ? `several of kind ${kind}: name one of` : `no ${kind} ${name ?? 'object'}. It has`;
    throw new UmbrellaError(`${this.node.path} has ${problem} ${known.join(', ')}.`);
  }

  /** @internal Has this component follow a kuadrant-operator that is added to its app later. */
  protected followKuadrant(): void {
    this.#cluster.followers.push(() => {
      for (const { id, manifest } of this.#render().parts)
        this.#objects.get(id)?.replaceBody(manifest as ResourceProps);
    });
  }

  /** @internal Tells the components that follow Kuadrant that it is there. */
  protected announceKuadrant(): void {
    this.#cluster.kuadrantNamespace = this.#resourceNamespace;
    for (const follow of this.#cluster.followers) follow();
  }

  #renderWith(definition: Definition<never>, resolved: ResolvedOptions, cluster: Cluster): Rendering {
    const usage = new OptionUsage(false);
    const claim = (key: string): boolean => cluster.claim(key, this);
    const rendering =
      fromStencil(definition, resolved, claim) ??
      definition.render({
        options: new Settings(resolved.options as never, usage, resolved.path),
        stack: new Settings<StackOptions>(resolved.stack, usage),
        kuadrant: resolved.underKuadrant(cluster, definition.name),
        claim,
      });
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
    if (errors.length > 0) throw new OptionsError(errors);

    const marks = mark(this);
    marks.warnings = [...resolved.warnings, ...findings];
    marks.component = { id: location.path, name: definition.name, options: resolved.options, ...rendering.describe() };
    return rendering;
  }

  /** Its own props are the app's, and stand. What it inherits is left open, so that a chart's values reach it. */
  #templateWith(definition: Definition<never>, resolved: ResolvedOptions): ComponentTemplate {
    const [own, usage] = [new OptionUsage(false), new OptionUsage(true, resolved.inherits)];
    const { parts } = definition.render({
      options: new Settings(resolved.options as never, own),
      stack: new Settings<StackOptions>(resolved.stack, usage),
      kuadrant: resolved.underKuadrant(this.#cluster, definition.name),
      claim: (key) => this.#cluster.claim(key, this),
    });
    const { path } = this.node;
    usage.rules.push(...own.rules.map((rule) => ({ ...rule, message: `in the app's ${path}, ${rule.message}` })));
    return { name: definition.name, component: path, enabled: true, parts, usage };
  }

  #place(parts: readonly Part[]): void {
    const host = hostOf(this);
    const loose = !host && !this.node.scopes.some((scope) => Chart.isChart(scope));
    const home = loose ? new Chart(this, 'Default') : this;
    const groups = new Map<number, Construct>();
    for (const { id, phase, manifest, when = true } of parts.toSorted((a, b) => a.phase - b.phase)) {
      if (when !== true) continue;
      if (host && !groups.has(phase)) groups.set(phase, host.groupFor(this, phase));
      const object = new Resource(groups.get(phase) ?? home, id, manifest as ResourceProps);
      const marks = mark(object);
      marks.phase = phase;
      marks.owner = { construct: this, part: id };
      this.#objects.set(id, object);
    }
    mark(this).objects = this.objects;
  }
}
