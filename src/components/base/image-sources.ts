import type { StackOptions } from '../../../imports/options';
import type { ComponentTraits } from '../../core/plan';
import { OptionUsage, Settings } from '../../values/settings';
import { renderComponent } from '../release/render';
import type { Context, Definition } from './context';
import { mirroredImages } from './images';

/** By the stack's options and a component's images. Thousands of tenants have the same. */
const known = new WeakMap<StackOptions, Map<string, ComponentTraits['mirroredImages']>>();

/**
 * Where the mirrored images of a built-in component come from. A mirror's name does not say, so the component is
 * rendered once more, without the registry.
 */
export function imageSourcesOf(
  definition: Definition<never>,
  context: Context<never>,
  stack: StackOptions,
  images: readonly string[] = [],
): Pick<ComponentTraits, 'mirroredImages'> {
  if (stack.containerRegistry === undefined || images.length === 0) return {};
  const lists = known.get(stack) ?? new Map<string, ComponentTraits['mirroredImages']>();
  known.set(stack, lists);
  const key = [definition.name, ...images].join(' ');
  if (!lists.has(key)) {
    const upstream = new Settings<StackOptions>({ ...stack, containerRegistry: undefined }, new OptionUsage(false));
    const sources = renderComponent(definition, { ...context, stack: upstream }).describe().images ?? [];
    lists.set(key, mirroredImages(context.stack, sources, images));
  }
  return { mirroredImages: lists.get(key) };
}
