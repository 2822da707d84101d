"""Sends the outbox to the broker. With --naive it marks a returned message as sent."""
import os
import sys
import time

import pika
import psycopg2

NAIVE = "--naive" in sys.argv

database = psycopg2.connect(os.environ["DATABASE_URL"])
database.autocommit = True
cursor = database.cursor()


def publish(channel, order_id, body):
    """Waits for the confirm, and says whether the message counts as sent."""
    properties = pika.BasicProperties(delivery_mode=2, headers={"order-id": order_id})
    try:
        channel.basic_publish("orders", "order.placed", body, properties, mandatory=True)
        return True
    except pika.exceptions.NackError:
        return False
    except pika.exceptions.UnroutableError:
        print("no queue took", order_id, flush=True)
        return NAIVE  # The broker confirms a returned message too, and yet no queue has it.


def relay(connection):
    channel = connection.channel()
    channel.confirm_delivery()
    while True:
        cursor.execute("select order_id, body from outbox where not sent limit 100")
        for order_id, body in cursor.fetchall():
            if publish(channel, order_id, body):
                cursor.execute("update outbox set sent = true where order_id = %s", (order_id,))
        connection.sleep(0.05)


while True:
    try:
        with pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"])) as connection:
            relay(connection)
    except pika.exceptions.AMQPError as error:
        print("reconnecting after", repr(error), flush=True)
        time.sleep(0.1)
