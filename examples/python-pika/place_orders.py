"""place_orders.py URL COUNT"""
import json
import sys
import uuid
from urllib.request import urlopen

url, count = sys.argv[1:]
for _ in range(int(count)):
    urlopen(url, json.dumps({"id": str(uuid.uuid4()), "total": 42}).encode()).close()
