import type { Broker } from '../broker/broker.js';
import { HistoryWriter } from '../history/writer.js';
import { EVENT, OWN_CLIENT } from '../model/events.js';
import type { Ending, Listing } from '../model/history.js';
import { IdSet, type IdTable } from '../model/id-table.js';
import type { Progress } from '../model/progress.js';
import { withCleanup } from '../system/cleanup.js';
import { until } from '../system/wait.js';
import { QueueAudit } from './audit.js';
import { Books } from './books.js';
import { Feeder } from './feed.js';
import { type Job, planOf } from './job.js';
import { obstruction } from './obstruction.js';
import type { Run } from './run.js';
import { Schedule } from './schedule.js';
import { SelectorAdvice } from './selector-advice.js';
import { settle } from './settle.js';
import { Sink } from './sink.js';
import { buildStage } from './stage.js';
import { Traffic } from './traffic.js';
import type { Reach } from './trigger.js';

export interface RunRecord {
  dir: string;
  ids: IdTable;
}

/** How long the feed waits for a process that is ready and has not yet begun to consume. */
const SUBSCRIBE_PATIENCE_MS = 2000;

/** Carries out one run, and leaves its history in `dir`. It judges nothing, and gives the schedule's shortfalls. */
export function recordRun(job: Job, broker: Broker, { dir, ids }: RunRecord, progress: Progress): Promise<Reach> {
  return withCleanup(async (cleanup) => {
    const { app, scenario, rounds } = job;
    const plan = planOf(job, broker.info);
    const writer = new HistoryWriter(dir, plan, ids);
    cleanup.defer(() => writer.close());
    const traffic = new Traffic(writer);
    const { stage, shell, name, watch, owns } = await buildStage(cleanup, job, broker, { dir, ids, traffic });
    const { proxy, supervisor } = stage;
    const feeder =
      app.feed &&
      new Feeder({
        spec: app.feed,
        selector: app.id,
        messages: plan.messages,
        rate: app.feed.rate ?? job.rate,
        run: name,
      });
    const announce = (fault: string): void => progress.step(`${scenario.name}: ${fault}`);
    const schedule = new Schedule({
      faults: scenario.faults,
      rounds,
      reach: job.reach,
      seed: job.seed,
      stage: { ...stage, copyFromFeed: (id) => feeder?.copyOf(ids.text(id)) },
      recorder: traffic,
      announce,
    });
    const books = new Books(app.ledgers, ids, shell, (id) => traffic.has(id, EVENT.publish));
    const timeoutMs = app.timeout + rounds.count * rounds.ms;
    const run: Run = {
      app,
      messages: plan.messages,
      timeoutMs,
      ids,
      stage,
      supervisor,
      traffic,
      schedule,
      books,
      feeder,
      progress,
    };
    const advice = new SelectorAdvice();

    await supervisor.setUp(app.setup, app.teardown);
    await books.open();
    cleanup.defer(() => schedule.stop());
    proxy.gate = (packet, pass) => {
      watch(packet);
      advice.see(packet);
      schedule.gate(packet, pass);
    };
    const ownClients = new AbortController();
    cleanup.defer(() => ownClients.abort());
    const sink = app.sink && (await startSink(run, app.sink, ownClients.signal));
    await supervisor.start(app.processes);
    if (feeder) await startFeed(run, feeder, ownClients.signal);

    let outcome = await settle(run, job.hurry);
    await schedule.stop();
    if (schedule.failure) throw schedule.failure;
    const cause = outcome.reason === 'no-progress' ? await obstruction(stage, dir) : undefined;
    if (cause) outcome = { reason: 'obstructed', detail: cause };
    const atMs = writer.nowMs;
    if (sink?.trouble) traffic.note({ type: 'problem', text: `the sink could not consume: ${sink.trouble}` });
    for (const { client } of supervisor.replicas)
      if (client.complaint) traffic.note({ type: 'complaint', text: client.complaint });
    const { listings, topology } = await closeBooks(run, owns, ownClients);
    const betterSelector = advice.bestFor(listings.at(-1)!, ids);
    writer.seal(listings, { ...outcome, atMs, topology, betterSelector });
    return schedule.shortfalls;
  });
}

async function startSink({ stage: { proxy }, books }: Run, queues: string[], stop: AbortSignal): Promise<Sink> {
  const { client, endpoint } = await proxy.addClient(OWN_CLIENT.sink);
  const received = new IdSet();
  proxy.intercept((packet, pass) => {
    if (packet.link.client === client && packet.step === 'ack') for (const { id } of packet.entries) received.add(id);
    pass(packet);
  });
  books.standIn('applied', () => received);
  const sink = new Sink(queues);
  void sink.run(endpoint, stop);
  return sink;
}

async function startFeed(
  { stage: { proxy }, supervisor, books, ids, traffic }: Run,
  feeder: Feeder,
  stop: AbortSignal,
): Promise<void> {
  // With several services, a message sent before the last one has bound its queue would never reach that one.
  await until(
    SUBSCRIBE_PATIENCE_MS,
    () => supervisor.replicas.every(({ client }) => client.consumed || client.connections === 0),
    3,
  );
  books.standIn('accepted', () => {
    const arrived = [...feeder.inDoubt].map((id) => ids.addText(id)).filter((id) => traffic.has(id, EVENT.deliver));
    return [...feeder.confirmed.map((id) => ids.addText(id)), ...arrived];
  });
  void feeder.run((await proxy.addClient(OWN_CLIENT.feed)).endpoint, stop);
}

/** Stops the app, and reads every place in the order in which an id moves through them. */
async function closeBooks(
  run: Run,
  owns: (queue: string) => boolean,
  ownClients: AbortController,
): Promise<Pick<Ending, 'topology'> & { listings: Listing[] }> {
  const { stage, supervisor, books, traffic } = run;
  const { topology, queues } = await stage.layout();
  const audited = queues.filter(({ type }) => type !== 'stream').map(({ name }) => name);
  const audit = new QueueAudit(stage, traffic.lanes, audited, owns);
  await audit.beforeStop();
  ownClients.abort();
  await supervisor.stop();
  const listings = [
    ...(await books.read('pending')),
    ...(await audit.afterStop()),
    ...(await books.read('parked', 'applied', 'accepted')),
  ];
  return { listings, topology };
}
