/** Writes objects as statements, each with its targets and parents as the variables that hold them. */
import { listAt, textAt } from '../../cluster/objects';
import { isClusterScoped } from '../../core/kinds';
import { dig, groupOf, isRecord, type Manifest } from '../../core/manifest';
import { Reference } from '../../policies/reference';
import { camelCase, Names, slug } from '../names';
import { withValue } from '../values';
import { classOf, givesBack, propsOf, typedConstructOf } from './constructs';
import { Code, literal } from './literal';

const GATEWAY_API = 'gateway.networking.k8s.io';

/** A gateway or route that a statement can name. */
export interface Variable {
  readonly name: string;
  /** The class of its construct, or of the object that it refers to. */
  readonly type: string;
  /** The chart that makes it. Absent when it is made elsewhere. */
  readonly chart?: ChartCode;
  /** The method that picks one of its sections, with their names. */
  readonly sections?: readonly [method: string, names: readonly unknown[]];
  readonly expression: string;
  used?: boolean;
}

/** The objects of one namespace. */
export interface ChartCode {
  /** Absent for cluster-scoped objects. */
  readonly namespace?: string;
  readonly variable: string;
  readonly statements: (Variable | string)[];
  /** The classes that its statements name. */
  readonly classes: Set<string>;
  /** The variables that it needs and does not make. */
  readonly needs: Set<Variable>;
}

export interface AppCode {
  readonly charts: readonly ChartCode[];
  /** What is made elsewhere, by `Kind/namespace/name`, if every reference to it says so. */
  readonly declared: ReadonlySet<string>;
}

class Writer {
  readonly #names = new Names('', ['app', 'stack']);
  readonly #variables = new Map<string, Variable>();
  readonly #ids = new Map<ChartCode, Names>();
  readonly declared = new Set<string>();
  readonly undeclared = new Set<string>();

  /** @param present the keys of all objects of the app */
  constructor(private readonly present: ReadonlySet<string>) {}

  chart(namespace: string | undefined): ChartCode {
    const variable = this.#variableFor(namespace ?? 'cluster', 'chart');
    const chart = { namespace, variable, statements: [], classes: new Set<string>(), needs: new Set<Variable>() };
    this.#ids.set(chart, new Names('-'));
    return chart;
  }

  add(chart: ChartCode, manifest: Manifest): void {
    const { namespace: _, ...metadata } = manifest.metadata;
    const [className = 'Resource', type] = typedConstructOf(manifest) ?? [];
    const id = (this.#ids.get(chart) as Names).take(slug(metadata.name, manifest.kind));
    const spec = this.#linked(chart, manifest, (trial) => type !== undefined && givesBack(manifest, type, trial));
    const props = type ? propsOf({ ...manifest, metadata }, type, spec) : { ...manifest, metadata };
    const expression = `new ${className}(${chart.variable}, ${literal(id)}, ${literal(props)})`;
    chart.classes.add(className);
    if (!type?.fromName) return void chart.statements.push(expression);

    const [method, list] = manifest.kind === 'Gateway' ? ['listener', 'listeners'] : ['rule', 'rules'];
    const sections = [method, listAt(manifest, 'spec', list).map(({ name }) => name)] as const;
    const name = this.#variableFor(metadata.name, manifest.kind);
    const variable = { name, type: className, chart, sections, expression };
    this.#variables.set(keyOf(manifest.kind, chart.namespace, metadata.name), variable);
    chart.statements.push(variable);
  }

  /** A name with the sort of thing at its end, which also keeps it from being a reserved word. */
  #variableFor(name: string, kind: string): string {
    const sort = kind.toLowerCase().replace(/^(http|grpc|api)/, '');
    const words = camelCase(
      slug(name).replace(new RegExp(`(^|-)${sort}$`), '') || sort,
      slug(name) === sort ? '' : sort,
    );
    return this.#names.take(words.replace(/^\d/, '_$&'));
  }

  /** The spec with code in place of each reference for which that gives the very same object. */
  #linked(chart: ChartCode, { spec }: Manifest, isExact: (spec: unknown) => boolean): unknown {
    const link = (written: unknown, specWith: (reference: unknown) => unknown): unknown => {
      if (!isRecord(written) || typeof written.name !== 'string') return written;
      const [group, kind] = [textAt(written, 'group') ?? GATEWAY_API, textAt(written, 'kind') ?? 'Gateway'];
      const [namespace, section] = [textAt(written, 'namespace') ?? chart.namespace, textAt(written, 'sectionName')];
      const key = keyOf(kind, namespace, written.name);
      const isExternal = !this.present.has(key);
      const exact = isExact(specWith(new Reference(group, kind, written.name, namespace, isExternal, section)));
      if (isExternal && exact) this.#declare(key, group, kind, written.name, namespace);
      const variable = isExternal && !exact ? undefined : this.#variables.get(key);
      if (isExternal) (variable ? this.declared : this.undeclared).add(key);
      if (!variable || !isExact(spec)) return written;

      variable.used = true;
      if (variable.chart !== chart) chart.needs.add(variable);
      const [method, names] = variable.sections ?? ['section', [section]];
      // The construct would write the reference in other words, or refuse a section that is not there.
      if (!exact || (section && !names.includes(section)))
        return { ...written, name: new Code(`${variable.name}.name`) };
      return new Code(section ? `${variable.name}.${method}(${literal(section)})` : variable.name);
    };
    const target = link(dig(spec, 'targetRef'), (reference) => withValue(spec, ['targetRef'], reference));
    const written = dig(spec, 'parentRefs');
    const parents = Array.isArray(written)
      ? written.map((parent, index) => link(parent, (it) => withValue(spec, ['parentRefs'], written.with(index, it))))
      : written;
    return withValue(withValue(spec, ['targetRef'], target), ['parentRefs'], parents);
  }

  #declare(key: string, group: string, kind: string, name: string, namespace: string | undefined): void {
    const [className, type] = classOf(group, kind) ?? [];
    if (this.#variables.has(key) || !className || !type?.fromName || !name) return;
    const expression = `${className}.fromName(${literal(name)}, ${literal({ namespace })})`;
    this.#variables.set(key, { name: this.#variableFor(name, kind), type: className, expression });
  }
}

export const keyOf = (kind: string, namespace: string | undefined, name: string): string =>
  `${kind}/${namespace ?? ''}/${name}`;

/** @param home the namespace of the objects that state none */
export function statementsOf(given: readonly Manifest[], home: string): AppCode {
  const objects = given.map((manifest) => {
    const namespace = isClusterScoped(manifest) ? undefined : (manifest.metadata.namespace ?? home);
    return withValue(manifest, ['metadata', 'namespace'], namespace);
  });
  const writer = new Writer(
    new Set(objects.map(({ kind, metadata }) => keyOf(kind, metadata.namespace, metadata.name))),
  );
  // Routes attach to gateways of other namespaces, so those are made first.
  const gateways = objects.filter(({ kind, apiVersion }) => kind === 'Gateway' && groupOf(apiVersion) === GATEWAY_API);
  const namespaces = new Set(
    [objects.filter(isClusterScoped), gateways, objects].flatMap((list) =>
      list.map(({ metadata }) => metadata.namespace).sort(),
    ),
  );
  const charts = new Map([...namespaces].map((namespace) => [namespace, writer.chart(namespace)]));
  for (const [namespace, chart] of charts) {
    for (const manifest of objects) if (manifest.metadata.namespace === namespace) writer.add(chart, manifest);
  }
  const declared = new Set([...writer.declared].filter((key) => !writer.undeclared.has(key)));
  return { charts: [...charts.values()], declared };
}
