"""POST /orders stores an order and its event in one transaction. It never talks to the broker."""
import json
import os
from http.server import BaseHTTPRequestHandler, HTTPServer

import psycopg2

database = psycopg2.connect(os.environ["DATABASE_URL"])


class Orders(BaseHTTPRequestHandler):
    def do_POST(self):
        order = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with database, database.cursor() as cursor:
            cursor.execute("insert into orders values (%(id)s, %(total)s)", order)
            cursor.execute("insert into outbox values (%s, %s)", (order["id"], json.dumps(order)))
        self.send_response(201)
        self.end_headers()


HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Orders).serve_forever()
