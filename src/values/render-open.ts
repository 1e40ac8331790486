/**
 * A deferred value is an object, so `if`, `?:` and `&&` take it for true, and JavaScript cannot make that throw. The
 * template would then be right for some values only, and the Helm writer would take the difference for a patch of the
 * app's. So a template is compared with plain renderings before a chart is made from it.
 */
import type { Schema } from '../apis/schema';
import { fieldName, UmbrellaError } from '../core/finding';
import { dig, isPlain } from '../core/manifest';
import { evaluator, Expr } from './expr';
import { OptionUsage, type Path } from './settings';

interface Rendered {
  readonly name: string;
  readonly enabled: unknown;
  readonly parts: readonly { readonly id: string; readonly when?: unknown; readonly manifest: unknown }[];
}

/** A value to try for an option, given the one that it has. */
type Trial = (current: unknown, schema: Schema) => unknown;

/** Between them, these make nearly every condition on one option false at least once. */
const TRIALS: readonly Trial[] = [
  (current) => current,
  () => undefined,
  (_, { type }) => (type === 'boolean' ? false : type === 'integer' ? 0 : undefined),
  (current, schema) =>
    schema.type === 'boolean' || (schema.enum?.find((member) => member !== (current ?? schema.default)) ?? current),
];

/** The path to the first place where a template does not come to the plain value. */
function difference(open: unknown, plain: unknown, valueOf: (value: unknown) => unknown): Path | undefined {
  // This spares a walk through the schemas of CRDs.
  if (open === plain) return undefined;
  const whole = open instanceof Expr || Array.isArray(open);
  const [left, right] = whole ? [valueOf(open), valueOf(plain)] : [open, plain];
  const compare = (a: unknown, b: unknown): Path | undefined => {
    if (Array.isArray(a) && Array.isArray(b)) {
      return firstOf([...(a.length > b.length ? a : b).keys()], (index) => compare(a[index], b[index]));
    }
    if (isPlain(a) && isPlain(b)) {
      const below = whole ? compare : (x: unknown, y: unknown) => difference(x, y, valueOf);
      return firstOf(Object.keys({ ...a, ...b }), (key) => below(dig(a, key), dig(b, key)));
    }
    return (a ?? undefined) === (b ?? undefined) || (isOpaque(a) && isOpaque(b)) ? undefined : [];
  };
  return compare(left, right);
}

/** A function, a `Lazy` or a token, of which each rendering may make its own. */
const isOpaque = (value: unknown): boolean => Object(value) === value && !isPlain(value) && !Array.isArray(value);

function firstOf(keys: Path, below: (key: never) => Path | undefined): Path | undefined {
  for (const key of keys) {
    const path = below(key as never);
    if (path) return [key, ...path];
  }
  return undefined;
}

/**
 * Renders a component with its options left open. `verify` throws if it treats one of them as a plain value.
 * @param schemas where the options' paths start. The first that has a path describes it.
 * @param reaches as for `OptionUsage`.
 */
export function renderOpen<T extends Rendered>(
  schemas: readonly Schema[],
  render: (usage: OptionUsage) => T,
  reaches?: (path: Path) => boolean,
): T & { readonly verify: () => void } {
  const given = new Map<string, { readonly current: unknown; readonly schema: Schema }>();
  const schemaOf = (path: Path): Schema | undefined =>
    schemas.map((root) => dig(root, ...path.flatMap((key) => ['properties', key])) as Schema | undefined).find(Boolean);
  const renderWith = (standIn: (path: Path, current: unknown) => unknown): T =>
    render(new OptionUsage(true, reaches, standIn));
  const template = renderWith((path, current) => {
    given.set(fieldName(path), { current, schema: schemaOf(path) ?? {} });
    return new Expr('ref', path);
  });

  const attempt = (trial: Trial): void => {
    const tried = (path: Path): unknown => {
      const option = given.get(fieldName(path));
      return option && trial(option.current, option.schema);
    };
    const plain = renderWith(tried);
    const differenceIn = (open: T): Path | undefined => {
      const valueOf = evaluator(tried);
      const objectsOf = ({ enabled, parts }: T): object => ({
        enabled,
        ...Object.fromEntries(
          parts.filter(({ when = true }) => valueOf(when) === true).map(({ id, manifest }) => [id, manifest]),
        ),
      });
      return difference(objectsOf(open), objectsOf(plain), valueOf);
    };
    const place = differenceIn(template);
    if (!place) return;

    const withOnly = (name: string): T =>
      renderWith((path) => (fieldName(path) === name ? new Expr('ref', path) : tried(path)));
    const options = [...given.keys()].filter((name) => differenceIn(withOnly(name))).join(' or ') || 'an option';
    throw new UmbrellaError(
      `${template.name}: ${fieldName(place)}: the component tests ${options} as a plain value, so a chart would ignore it\n` +
        '  In the component, use when(), orElse() and the other functions of src/values, or read the option with fixed().',
    );
  };
  let verified = false;
  const verify = (): void => {
    if (!verified) TRIALS.forEach(attempt);
    verified = true;
  };
  return { ...template, verify };
}
