"""Tables and rules, and a user of the page who needs no browser."""

import csv
import io
import re
from html import unescape
from random import Random

import pandas as pd
from werkzeug.test import Client

from ruleproof.web.app import app_for
from ruleproof.web.workspace import Workspace

RULES = [
    "a > 3 and c = x or b <= 1",
    "a > 3 or c = x",
    "(a > 3 or c = x) and (b < 4 or c = z)",
    "a > 1 and (c = x or b > 2 and (a < 5 or c = z)) or b = 0 and (a = 1 or c = z)",
    "if a > 4 then false else if c = x then true else if b > 3 then true else false",
    "if a > 3 then (if c = x then true else false) else (if b > 2 then false else true)",
    "points {2 if a > 3, 1 if a > 1, -1 if c = x} >= 2",
]
LISTS = [
    "y = p if a > 4 else y = q if c = x else y = r",
    "if a > 3 then (if c = x then p else q) else (if b > 2 then r else p)",
]


def table_of(seed, labels, rows=120):
    draw = Random(seed)
    cells = [(draw.randrange(7), draw.choice([*range(6), None]), draw.choice("xyz")) for _ in range(rows)]
    frame = pd.DataFrame(cells, columns=["a", "b", "c"])
    return frame.assign(y=[labels[(a + draw.randrange(3)) * len(labels) // 9] for a in frame.a])


def customers(rows=600, seed=0, *, noise=0.08):
    """As a spreadsheet in Germany would save it, with a title, decimal commas and gaps."""
    draw = Random(seed)
    lines = ["Customers who left", "", "customer id;plan;monthly fee;calls;joined;left"]
    for at in range(rows):
        plan, fee, calls = draw.choice(["basic", "plus", "gold plan"]), draw.randrange(500, 9000), draw.randrange(9)
        left = (calls > 5 or (plan == "basic" and fee > 6000)) != (draw.random() < noise)
        fee_text = "" if at % 50 == 49 else f"{fee // 100},{fee % 100:02}"
        joined = f"{draw.randrange(13, 29)}.{draw.randrange(1, 13):02}.2024"
        lines.append(f"K{seed}{draw.getrandbits(40):x};{plan};{fee_text};{calls};{joined};{'yes' if left else 'no'}")
    return "\n".join(lines) + "\n"


def coin_flips(rows=3000, columns=30):
    """The smallest rule that fits them takes far longer to prove than any test waits."""
    draw = Random(0)
    lines = [",".join(draw.choices("01", k=columns + 1)) for _ in range(rows)]
    return "\n".join([",".join(f"x{at}" for at in range(columns + 1)), *lines])


class User:
    def __init__(self):
        self.space = Workspace()
        self.client = Client(app_for(self.space))
        self.html = ""

    def _settled(self, response):
        if response.request.path == "/progress":
            self.space.job.thread.join()
            response = self.client.get("/progress", follow_redirects=True)
        self.path, self.status, self.html = response.request.path, response.status_code, response.text
        response.close()
        return self

    def get(self, address):
        return self._settled(self.client.get(address, follow_redirects=True))

    def post(self, address, form):
        return self._settled(self.client.post(address, data=form, follow_redirects=True))

    def upload(self, content, name="table.csv"):
        return self.post("/upload", {"table": file_of(content, name)})

    def choose(self, **changes):
        """Sends the table's form as it stands, but for these fields."""
        self.get("/")
        form = dict(re.findall(r'<input [^>]*name="([^"]+)" value="([^"]*)"', self.html))
        for name, options in re.findall(r'<select [^>]*name="([^"]+)"(.*?)</select>', self.html, re.S):
            form[name] = "".join(re.findall(r'value="([^"]*)" selected', options))
        form = {name: unescape(value) for name, value in form.items()}
        return self.post("/", form | {name.replace("role_", "role-"): value for name, value in changes.items()})

    def learn(self, **changes):
        return self.choose(search="", **changes)

    @property
    def text(self):
        main = self.html.partition("<main")[2]
        return " ".join(unescape(re.sub(r"<[^>]*>", " ", main)).split())

    @property
    def links_to_rows(self):
        """Each with its text."""
        return [(unescape(address), text) for address, text in re.findall(r'href="(/rows/[^"]*)">([^<]*)', self.html)]

    def records(self, address):
        return list(csv.DictReader(io.StringIO(self.get(address).html)))

    def rows_at(self, address, query=""):
        path, _, keys = address.partition("?")
        return self.records(f"{path}/rows.csv?{keys}&{query}")


def file_of(content, name):
    return io.BytesIO(content if isinstance(content, bytes) else content.encode()), name
