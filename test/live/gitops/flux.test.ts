import { CONTROL_PLANE } from '../../support/control-plane';
import { describeLive } from '../support/programs';
import { Flux } from './flux';
import { testScenarios } from './scenarios';

describeLive(['kustomize-controller'], [...CONTROL_PLANE, 'git', 'flux'], 'the stack under Flux', () =>
  testScenarios(new Flux()),
);
