import type { Endpoint } from '../../amqp/endpoint.js';
import { messageOf, UsageError } from '../../model/errors.js';
import { mergeSettings, type Settings, type Topology } from '../../model/topology.js';
import { uniqueName } from '../../system/scratch.js';
import type { Depth, VhostAdmin, Workspace } from '../broker.js';
import { binary } from './agent.js';

export interface Cluster {
  nodeNames: string[];
  endpoints: Endpoint[];
  /** On a node that is up. */
  evaluate<T>(expressions: string): Promise<T>;
}

const ACTOR = '<<"relcheck">>';
const QUEUE_NAME = 'element(4, amqqueue:get_name(Q))';
// Values that are not text or numbers play no part in routing or limits, and JSON may not hold them.
const PLAIN = `Plain = fun(undefined) -> #{}; (Map) when is_map(Map) -> Map;
  (Table) -> maps:from_list([{element(1, E), X} || E <- Table, X <- [element(tuple_size(E), E)],
    is_number(X) orelse is_binary(X) andalso is_binary(unicode:characters_to_binary(X))]) end`;

/** A vhost that one run has to itself. */
export class Vhost implements Workspace, VhostAdmin {
  readonly admin: VhostAdmin = this;
  readonly endpoints: Endpoint[];
  private readonly name = `run-${uniqueName()}`;

  constructor(private readonly cluster: Cluster) {
    this.endpoints = cluster.endpoints.map((endpoint) => ({ ...endpoint, vhost: this.name }));
  }

  async create(): Promise<void> {
    await this.evaluate(`ok = rabbit_vhost:add(V, ${ACTOR}), All = <<".*">>,
      ok = rabbit_auth_backend_internal:set_permissions(<<"guest">>, V, All, All, All, ${ACTOR}),
      ok = rabbit_vhost:await_running_on_all_nodes(V, 20000), true`);
  }

  async delete(): Promise<void> {
    await this.evaluate(`rabbit_vhost:delete(V, ${ACTOR}), true`);
  }

  own(): void {} // Everything goes with the vhost.

  /** A passive declare misses unacked messages and held dead letters, and can say 0 just after a restart. */
  async depths(queues: string[]): Promise<Map<string, Depth | undefined>> {
    const rows = await this.evaluate<{ name: string; depth: Depth | false }[]>(`
      Depth = fun(rabbit_quorum_queue, Q) ->
          {ok, O, _} = ra:consistent_query(amqqueue:get_pid(Q), {rabbit_fifo, overview, []}, 2000),
          #{total => maps:get(num_messages, O), ready => maps:get(num_ready_messages, O)};
        (rabbit_classic_queue, Q) ->
          [{_, Total}, {_, Ready}] = rabbit_amqqueue:info(Q, [messages, messages_ready]),
          #{total => Total + 0, ready => Ready + 0};
        (_Stream, _) -> #{total => 0, ready => 0} end,
      [#{name => ${QUEUE_NAME}, depth => try Depth(amqqueue:get_type(Q), Q) catch _:_ -> false end}
        || Q <- rabbit_amqqueue:list(V)]`);
    const wanted = new Set(queues);
    return new Map(rows.filter(({ name }) => wanted.has(name)).map(({ name, depth }) => [name, depth || undefined]));
  }

  async topology(): Promise<Topology> {
    type Configured = { name: string; type: string; policy: Settings; args: Settings };
    type Raw = { queues: (Configured & { durable: boolean; temporary: boolean })[]; exchanges: Configured[] };
    const { queues, exchanges, bindings } = await this.evaluate<Raw & Pick<Topology, 'bindings'>>(`${PLAIN},
      #{queues => [#{name => ${QUEUE_NAME}, type => amqqueue:get_type(Q), durable => amqqueue:is_durable(Q),
          temporary => amqqueue:is_auto_delete(Q) orelse is_pid(amqqueue:get_exclusive_owner(Q)),
          policy => Plain(rabbit_policy:effective_definition(Q)), args => Plain(amqqueue:get_arguments(Q))}
          || Q <- rabbit_amqqueue:list(V)],
        exchanges => [#{name => element(4, Name), type => Type, args => Plain(Args),
          policy => Plain(rabbit_policy:effective_definition(Ex))}
          || Ex <- rabbit_exchange:list(V), [{_, Name}, {_, Type}, {_, Args}] <- [rabbit_exchange:info(Ex, [name, type, arguments])]],
        bindings => [#{source => From, destination => To, destinationType => Kind, routingKey => Key, arguments => Plain(Args)}
          || {binding, {_, _, _, From}, Key, {_, _, Kind, To}, Args} <- rabbit_binding:list(V), From =/= <<>>]}`);
    return {
      queues: queues.map(({ policy, args, type, ...queue }) => ({
        ...queue,
        type: type.replace(/^rabbit_|_queue$/g, ''),
        settings: mergeSettings(policy, args),
      })),
      exchanges: exchanges.map(({ name, type, policy, args }) => ({
        name,
        type,
        alternate: mergeSettings(policy, args)['alternate-exchange'] as string | undefined,
      })),
      bindings,
    };
  }

  async importDefinitions(definitions: object): Promise<void> {
    try {
      await this.evaluate(`ok = rabbit_definitions:import_raw(${binary(JSON.stringify(definitions))}, V), true`);
    } catch (error) {
      throw new UsageError('bad-definitions', `RabbitMQ refused the definitions: ${messageOf(error)}`);
    }
  }

  async leaderOf(queue: string): Promise<number | undefined> {
    const node = await this.evaluate<string | false>(`
      case rabbit_amqqueue:lookup(rabbit_misc:r(V, queue, ${binary(queue)})) of
        {ok, Q} -> case amqqueue:get_pid(Q) of
          {_, _} = Server -> case ra:members(Server, 2000) of {ok, _, {_, Leader}} -> Leader; _ -> false end;
          Pid -> node(Pid) end;
        _ -> false end`);
    return node ? this.cluster.nodeNames.indexOf(node) : undefined;
  }

  async limit(queues: string[], settings: Settings): Promise<() => Promise<void>> {
    const policy = binary(uniqueName());
    const pattern = `^(${queues.map((queue) => queue.replace(/[^\w\u0080-\uffff]/g, '\\$&')).join('|')})$`;
    await this.evaluate(`ok = rabbit_policy:parse_set_op(V, ${policy}, ${binary(pattern)},
      ${binary(JSON.stringify(settings))}, <<"0">>, <<"queues">>, ${ACTOR}), true`);
    await this.depths(queues); // A queue has taken the policy in once it answers a later question.
    return () => this.evaluate(`rabbit_policy:delete_op(V, ${policy}, ${ACTOR}), true`);
  }

  private evaluate<T>(expressions: string): Promise<T> {
    return this.cluster.evaluate(`V = ${binary(this.name)}, ${expressions}`);
  }
}
