import type { Rendering } from '../../tree/definition';
import type { Context, Definition } from '../base/context';
import { releaseIn } from '.';

/** Renders a component, from the stack's `release` if it names one. */
export function renderComponent(definition: Definition<never>, context: Context<never>): Rendering {
  const rendering = definition.render(context);
  const release = releaseIn(context.stack);
  return release
    ? (require('./overlay') as typeof import('./overlay')).overlay(definition, rendering, release, context)
    : rendering;
}
