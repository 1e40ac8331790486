import type { StackOptions } from '../../../imports/options';
import { text, type Val } from '../../values';
import type { Settings } from '../../values/settings';
import { imageOf } from '../base/context';
import { ownTagOf } from '../base/own-release';

const IMAGES = {
  // Each build of the key broker knows one kind of attestation service.
  allInOne: ['key-broker-service', 'built-in-as-'],
  kbs: ['key-broker-service', ''],
  trustAuthority: ['key-broker-service', 'ita-as-'],
  as: ['attestation-service', ''],
  rvps: ['reference-value-provider-service', ''],
} as const;

export function trusteeImage(stack: Settings<StackOptions>, role: keyof typeof IMAGES): Val<string> {
  const [name, prefix] = IMAGES[role];
  return imageOf(stack, name, text`${prefix}${ownTagOf(stack, 'trusteeVersion')}`, 'ghcr.io/confidential-containers');
}
