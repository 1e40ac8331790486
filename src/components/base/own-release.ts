import type { StackOptions } from '../../../imports/options';
import { OWN_RELEASES } from '../../core/releases';
import { named, orElse, text, type Val } from '../../values';
import type { Settings } from '../../values/settings';
import { releasedTag } from '../release/images';

/** The tag of a program that is released apart from Kuadrant, unless the stack's `release` brings it. */
export function ownTagOf(stack: Settings<StackOptions>, option: keyof typeof OWN_RELEASES): Val<string> {
  const released = releasedTag(stack, option.replace(/Version$/, ''));
  return released ?? named(`${option}.tag`, text`v${orElse(stack.value(option), OWN_RELEASES[option])}`);
}
