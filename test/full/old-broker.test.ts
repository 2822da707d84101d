import { useBroker } from '../support/broker.js';
import { testFlaws } from '../support/matrix.js';

testFlaws(useBroker({ rabbitmq: '3.10.8' }));
