messages: 200
id: header:order-id
broker: { definitions: ../definitions.json }
setup: psql --quiet --set ON_ERROR_STOP=1 --file schema.sql "${DATABASE_URL}"
processes:
  api:
    run: /usr/bin/python3 api.py
    env: { PORT: '${RELCHECK_PORT}' }
    ready: { port: '${RELCHECK_PORT}' }
  relay:
    run: /usr/bin/python3 relay.py --naive
  shopper:
    run: /usr/bin/python3 place_orders.py http://127.0.0.1:${RELCHECK_PORT}/orders ${RELCHECK_MESSAGES}
    load: true
sink: [points]
ledgers:
  accepted: { url: '${DATABASE_URL}', sql: select id from orders }
  pending: { url: '${DATABASE_URL}', sql: select order_id from outbox where not sent }
