import { describe } from 'vitest';
import { useBroker } from '../support/broker.js';
import { cliCases } from './cli.cases.js';
import { listCases } from './list.cases.js';
import { redriveCases } from './redrive.cases.js';

const versions = process.env.RELCHECK_TEST_RABBITMQ?.split(',') ?? ['4.2', '3.10.8'];

describe.each(versions)('RabbitMQ %s', (rabbitmq) => {
  const shared = useBroker({ rabbitmq });
  listCases(shared);
  redriveCases(shared);
  cliCases(shared);
});
