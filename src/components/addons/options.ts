import type { AddonOptions, StackOptions } from '../../../imports/options';
import { addonSchema } from '../../options/schema/addons';
import { vendorDir } from '../../options/schema/charts';
import { shared } from '../../options/schema/shared';

/** An entry of `addons`, and the shared settings that reach it. Each defaults to that of the stack which it is below. */
export interface AddonProps
  extends
    AddonOptions,
    Pick<StackOptions, 'containerRegistry' | 'imagePullPolicy' | 'imagePullSecrets' | 'vendorDir'> {}

const { containerRegistry, imagePullPolicy, imagePullSecrets } = shared;
export const propsSchema = {
  ...addonSchema,
  properties: { ...addonSchema.properties, containerRegistry, imagePullPolicy, imagePullSecrets, vendorDir },
};
