import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';

/**
 * Runs inside the broker's VM once it has booted: reads an expression a line from descriptor 3, and answers in JSON.
 * That takes a millisecond where rabbitmqctl takes 300, opens no port, and works across a partition.
 */
export const AGENT_PROGRAM = `spawn(fun() ->
  Port = open_port({fd, 3, 3}, [binary, eof, {line, 65536}]),
  Say = fun(Reply) -> port_command(Port, [rabbit_json:encode(Reply), 10]) end,
  Answer = fun(Line) ->
    [Key, Source] = binary:split(Line, <<32>>),
    try
      {ok, Tokens, _} = erl_scan:string(binary_to_list(Source)),
      {ok, Expressions} = erl_parse:parse_exprs(Tokens),
      {value, Value, _} = erl_eval:exprs(Expressions, []),
      Say(#{key => Key, value => Value})
    catch _:Why -> Say(#{key => Key, error => unicode:characters_to_binary(io_lib:print(Why, 1, 2000, 40))})
    end
  end,
  Say(#{key => boot, value => true}),
  (fun Loop(Head) ->
    receive
      {Port, {data, {noeol, Part}}} -> Loop([Head, Part]);
      {Port, {data, {eol, Part}}} -> spawn(fun() -> Answer(iolist_to_binary([Head, Part])) end), Loop([]);
      {Port, eof} -> erlang:halt(0, [{flush, false}])
    end
  end)([])
end)`.replace(/\s+/g, ' ');

/** An Erlang binary that holds the text, whatever is in it. */
export function binary(text: string): string {
  return `base64:decode(<<"${Buffer.from(text).toString('base64')}">>)`;
}

interface Waiter {
  resolve(value: unknown): void;
  reject(error: Error): void;
}

export class Agent {
  /** Rejects if the VM ends first. */
  readonly booted: Promise<unknown>;
  private readonly waiters = new Map<string, Waiter>();
  private nextKey = 0;

  constructor(private readonly pipe: Duplex) {
    this.booted = this.reply('boot');
    createInterface({ input: pipe })
      .on('error', () => {})
      .on('line', (line) => {
        if (!line.endsWith('}')) return; // The VM was killed in the middle of it.
        const { key, value, error } = JSON.parse(line) as { key: string; value?: unknown; error?: string };
        if (error === undefined) this.waiters.get(key)?.resolve(value);
        else this.waiters.get(key)?.reject(new Error(error));
        this.waiters.delete(key);
      });
    pipe.on('error', () => {});
    pipe.on('close', () => this.waiters.forEach((waiter) => waiter.reject(new Error('the broker node has stopped'))));
  }

  async evaluate<T>(expressions: string): Promise<T> {
    if (this.pipe.destroyed) throw new Error('the broker node has stopped');
    const key = String(this.nextKey++);
    this.pipe.write(`${key} ${expressions.replaceAll('\n', ' ')}.\n`);
    return this.reply(key) as Promise<T>;
  }

  private reply(key: string): Promise<unknown> {
    return new Promise((resolve, reject) => this.waiters.set(key, { resolve, reject }));
  }
}
