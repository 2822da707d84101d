# Tells relcheck how to run your service, and where to see what it did. Change the lines marked EDIT, then:
#
#   relcheck chaos lost-acks    one drill
#   relcheck chaos all          every drill
#
# As written, your service is a consumer and relcheck feeds it. For a producer, see the end of this file.
# Commands run through the shell, in this folder. ${RELCHECK_DIR} is a folder that is empty at each run's start.

messages: 200

# Where a message carries its id: property:messageId, property:correlationId, header:NAME or json:PATH.
id: property:messageId

# Each run has a broker with no queues. If your service does not declare its own, give RabbitMQ's export of them.
# broker: { definitions: definitions.json }

# Runs to its end before each run: migrate a test database, and empty it.
# setup: ./migrate.sh

# Started in order, each once the one before is ready, and started again after a crash.
processes:
  consumer:
    run: ./start-consumer # EDIT: the command that starts your service. It must connect to $AMQP_URL.
    # env: { RABBITMQ_URL: '${AMQP_URL}' } # If it reads another name. There are ${AMQP_HOST} and ${AMQP_PORT} too.
    # replicas: 2

# relcheck publishes the messages. Each has its id at {{id}}, and at the place that `id` names.
feed:
  exchange: ''
  routingKey: orders # EDIT: with no exchange, this is the queue's name.
  body: { id: '{{id}}' } # EDIT: a message that your service accepts.
  # ids: uuid # Or number, if your service takes no other text as an id.

# A ledger lists ids: { file } or { command } with one id a line, or { url, sql } for SQLite, PostgreSQL or MySQL.
ledgers:
  # One row for each effect, so that a second effect shows. Never the table of dedup keys.
  applied: { file: '${RELCHECK_DIR}/applied.log' } # EDIT: where your service's work can be seen.
  # applied: { url: '${DATABASE_URL}', sql: select order_id from shipments }
  # parked: { url: '${DATABASE_URL}', sql: select order_id from failures } # Dead-letter queues need no ledger.

# allow: [duplicated] # If a second effect does no harm.
# settle: 15s # How long a run may make no progress. Keep it above your longest wait before a reconnect or a retry.

# If your service publishes, take out `feed` and add these. With no consumer of your own, `sink` replaces `applied`.
#
# processes:
#   api:
#     run: ./start-api --port ${RELCHECK_PORT}
#     ready: { port: '${RELCHECK_PORT}' }
#   shopper:
#     run: ./place-orders ${RELCHECK_PORT} ${RELCHECK_MESSAGES}
#     load: true # The load is over when this exits 0.
# sink: [orders]
# ledgers:
#   accepted: { url: '${DATABASE_URL}', sql: select id from orders }
#   pending: { url: '${DATABASE_URL}', sql: select order_id from outbox where not sent }
