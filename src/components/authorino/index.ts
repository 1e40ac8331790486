import type { Construct } from 'constructs';
import type { AuthorinoOptions, SharedOptions } from '../../../imports/options';
import type { WithConstructs } from '../../options/constructs';
import { Component } from '../base/component';
import { authorino } from './definition';

/** The options of the stack's `authorino` section, and the shared settings. In a stack those default to the stack's. */
export type AuthorinoProps = WithConstructs<Omit<AuthorinoOptions, 'enabled' | keyof SharedOptions> & SharedOptions>;

/** An Authorino server: authorino-operator and its resource by default, or a plain Deployment in direct mode. */
export class Authorino extends Component {
  constructor(scope: Construct, id: string, props: AuthorinoProps = {}) {
    super(scope, id, authorino, props);
    this.followKuadrant();
  }
}
