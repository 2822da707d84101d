import { describe, expect, test } from 'vitest';
import { declarationOf } from '../../src/dlq/inspect.js';
import { listDeadLetters } from '../../src/dlq/list.js';
import { redrive } from '../../src/dlq/redrive.js';
import { diedIn, ids, type Shared, siteOn, thirtyTimes } from './site.js';

export function listCases(shared: Shared) {
  describe('what a refused declare tells', () => {
    test.each([
      ['classic', { 'x-max-length': 70_000, 'x-message-ttl': 5, 'x-dead-letter-exchange': '', 'x-expires': 600_000 }],
      ['quorum', { 'x-dead-letter-exchange': "it's", 'x-single-active-consumer': true, 'x-delivery-limit': -1 }],
      ['stream', { 'x-max-length-bytes': 5_000_000_000 }],
    ])('a %s queue and its arguments', async (type, args) => {
      const { connection } = await siteOn(shared, type, args);
      expect(await declarationOf(connection, 'dead')).toMatchObject({ type, mayAutoDelete: false, arguments: args });
    });

    test.each([
      ['classic', {}],
      ['quorum', { 'x-queue-type': 'quorum' }],
    ])('a %s queue whose name leaves no room in the refusal', async (type, args) => {
      const { connection, channel } = await siteOn(shared, 'classic');
      await channel.assertQueue('q'.repeat(190), { arguments: args });
      expect((await declarationOf(connection, 'q'.repeat(190))).type).toBe(type);
    });

    test('it never creates the queue', async () => {
      const { connection, workspace } = await siteOn(shared, 'classic');
      expect((await declarationOf(connection, 'absent')).type).toBe('unknown');
      expect((await workspace.depths(['absent'])).size).toBe(0);
    });
  });

  describe('list', () => {
    test('groups by reason, source queue and age', async () => {
      const site = await siteOn(shared, 'classic');
      await site.workQueue('slow', { 'x-message-ttl': 0 });
      await site.kill('work', ids(4));
      for (const id of ids(3)) await site.publish('slow', id);
      await site.park(ids(2), diedIn('work', 7200));
      await site.park(ids(1), {});
      await site.expectDepth('dead', 10);
      const recent = expect.stringMatching(/^(under 1m|1m to 1h)$/);
      expect((await listDeadLetters(site.source)).groups).toEqual([
        { reason: 'rejected', source: 'work', age: recent, count: 4 },
        { reason: 'expired', source: 'slow', age: recent, count: 3 },
        { reason: 'rejected', source: 'work', age: '1h to 1d', count: 2 },
        { reason: null, source: null, age: 'unknown', count: 1 },
      ]);
    });

    test.each([
      ['classic', { 'x-max-length': 5 }, {}, false, 5],
      ['classic', {}, { autoDelete: true }, false, 5],
      ['quorum', {}, {}, false, 0],
      ['quorum', { 'x-delivery-limit': -1 }, {}, false, 0],
      ['quorum', { 'x-max-length': 5 }, {}, true, 5],
      ['quorum', { 'x-max-length': 4, 'x-overflow': 'reject-publish' }, {}, true, 5],
    ])('thirty looks leave a %s queue whole: %j %j, rotate %s', async (type, args, options, rotate, read) => {
      const site = await siteOn(shared, type, args, options);
      await site.channel.assertQueue('audit');
      await site.kill('work', ids(5), { CC: 'audit' });
      if (type === 'quorum') await site.workspace.admin!.limit(['dead'], { 'delivery-limit': 1 });
      await thirtyTimes(async () => {
        const listing = await listDeadLetters({ ...site.source, rotate });
        expect(listing).toMatchObject({ type, depth: 5, read, warnings: [] });
        expect(listing.groups).toMatchObject(read ? [{ source: 'work', reason: 'rejected' }] : []);
        expect(listing.notRead ?? 'read').toMatch(read ? /^read$/ : /quorum queue/);
        await site.expectDepth('dead', 5);
      });
      const left = await site.drain('dead');
      expect(
        left.map(({ properties, fields }) => [properties.messageId, properties.headers!.CC, fields.routingKey]),
      ).toEqual(ids(5).map((id) => [id, ['audit'], 'work.key']));
      expect(await site.depth('audit')).toBe(0);
    });

    test.each(['classic', 'quorum'])('thirty dry runs leave a %s queue whole', async (type) => {
      const site = await siteOn(shared, type);
      await site.kill('work', ids(3));
      if (type === 'quorum') await site.workspace.admin!.limit(['dead'], { 'delivery-limit': 1 });
      await thirtyTimes(async () => {
        expect((await redrive({ ...site.source, dryRun: true })).moved).toBe(type === 'classic' ? 3 : 0);
        await site.expectDepth('dead', 3);
      });
      expect((await redrive({ ...site.source, dryRun: true, rotate: true })).moved).toBe(3);
      expect([await site.drainIds('dead'), await site.depth('work')]).toEqual([ids(3), 0]);
    });

    test('reads a stream from its start each time', async () => {
      const site = await siteOn(shared, 'stream');
      await site.park(ids(5), { 'x-first-death-queue': 'work', 'x-first-death-reason': 'rejected' });
      for (const listing of [await listDeadLetters(site.source), await listDeadLetters(site.source)])
        expect(listing).toMatchObject({ type: 'stream', depth: 5, groups: [{ source: 'work', count: 5 }] });
      await expect(redrive(site.source)).rejects.toThrow('is a stream');
    });

    test('takes only the depth for a user who is not told the type', async () => {
      const site = await siteOn(shared, 'quorum');
      await site.kill('work', ids(2));
      const listing = await listDeadLetters(await site.user({ configure: '' }));
      expect(listing).toMatchObject({
        type: 'unknown',
        depth: 2,
        read: 0,
        notRead: expect.stringContaining('configure'),
      });
    });

    test('holds thousands, stops at the limit, and gives them back in order', async () => {
      const site = await siteOn(shared, 'classic');
      await site.park(ids(5000), diedIn('work'));
      expect(await listDeadLetters({ ...site.source, limit: 4500 })).toMatchObject({ depth: 5000, read: 4500 });
      expect(await site.drainIds('dead')).toEqual(ids(5000));
    });
  });
}
