import type { Construct } from 'constructs';
import type { LimitadorOptions, SharedOptions } from '../../../imports/options';
import type { WithConstructs } from '../../options/constructs';
import { Component } from '../base/component';
import { limitador } from './definition';

/** The options of the stack's `limitador` section, and the shared settings. In a stack those default to the stack's. */
export type LimitadorProps = WithConstructs<Omit<LimitadorOptions, 'enabled' | keyof SharedOptions> & SharedOptions>;

/** A Limitador server: limitador-operator and its resource by default, or a plain Deployment in direct mode. */
export class Limitador extends Component {
  constructor(scope: Construct, id: string, props: LimitadorProps = {}) {
    super(scope, id, limitador, props);
    this.followKuadrant();
  }
}
