import type { Construct } from 'constructs';
import { overridableAttributes } from '../../tree/overridable';
import { Component } from '../base/component';
import { monitoring } from './definition';

/** A stack's alerts and dashboards. They describe the whole stack, so only a stack makes one. */
export class Monitoring extends Component {
  static {
    overridableAttributes(this);
  }

  constructor(scope: Construct, id: string, props: object) {
    super(scope, id, monitoring, props);
  }
}
