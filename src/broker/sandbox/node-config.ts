import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RabbitInstall } from '../../install/rabbitmq.js';

export interface NodePlan {
  name: string;
  folder: string;
  amqpPort: number;
  distributionPort: number;
  epmdPort: number;
  /** Every node of the cluster, this one included. */
  cluster: string[];
  cookie: string;
  /** The user's own lines of rabbitmq.conf. */
  config?: string;
}

export function dataFolder(folder: string): string {
  return join(folder, 'data');
}

/** Writes a node's files, and gives its whole environment. Any path left unset would let the system's config in. */
export function configureNode(install: RabbitInstall, plan: NodePlan): Record<string, string> {
  const path = (name: string): string => join(plan.folder, name);
  mkdirSync(path('conf.d'), { recursive: true });
  writeFileSync(path('.erlang.cookie'), plan.cookie, { mode: 0o400 });
  writeFileSync(path('enabled_plugins'), '[].\n');
  writeFileSync(path('rabbitmq-env.conf'), '');
  writeFileSync(path('advanced.config'), advancedConfig(plan));
  if (plan.config !== undefined) writeFileSync(path('rabbitmq.conf'), `${plan.config}\n`);
  return {
    ...install.env,
    HOME: plan.folder,
    LANG: 'C.UTF-8',
    ERL_EPMD_PORT: String(plan.epmdPort),
    ERL_EPMD_ADDRESS: '127.0.0.1',
    ERL_CRASH_DUMP_SECONDS: '0',
    RUNNING_UNDER_SYSTEMD: 'true', // Else the script forks the VM, and signals would miss it.
    RABBITMQ_NODENAME: plan.name,
    RABBITMQ_CONF_ENV_FILE: path('rabbitmq-env.conf'),
    RABBITMQ_CONFIG_FILE: path('rabbitmq'),
    RABBITMQ_CONFIG_FILES: path('conf.d'),
    RABBITMQ_ADVANCED_CONFIG_FILE: path('advanced.config'),
    RABBITMQ_ENABLED_PLUGINS_FILE: path('enabled_plugins'),
    RABBITMQ_MNESIA_BASE: dataFolder(plan.folder),
    RABBITMQ_LOG_BASE: path('log'),
    RABBITMQ_DIST_PORT: String(plan.distributionPort),
    RABBITMQ_SCHEDULER_BIND_TYPE: 'u',
    // Schedulers that spin while idle would take the cores from the app.
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS:
      '-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none',
  };
}

function advancedConfig({ amqpPort, cluster }: NodePlan): string {
  const rabbit = [
    `{tcp_listeners, [{"127.0.0.1", ${amqpPort}}]}`,
    // An app may set user_id to the name that it logs in with in production.
    '{default_user_tags, [administrator, impersonator]}',
    // By default an at-least-once dead letter is tried again after three minutes.
    '{dead_letter_worker_publisher_confirm_timeout, 1000}',
  ];
  if (cluster.length === 1) return `[{rabbit, [${rabbit.join(', ')}]}].\n`;
  rabbit.push(
    `{cluster_nodes, {[${cluster.map((name) => `'${name}'`).join(', ')}], disc}}`,
    '{cluster_formation, [{peer_discovery_backend, rabbit_peer_discovery_classic_config}, {discovery_retry_interval, 200}, {discovery_retry_limit, 300}]}',
    // Without it a split of Mnesia (before 4.2) outlives the heal.
    '{cluster_partition_handling, pause_minority}',
  );
  return `[{rabbit, [${rabbit.join(', ')}]}, {kernel, [{net_ticktime, 8}]}].\n`;
}
