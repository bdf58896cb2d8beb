"""Indexes the given text with Xapian, compacts it, and prints the CPU milliseconds of each query as JSON.

Usage: xapian_peer.py DATABASE DOCUMENTS.jsonl QUERIES.json MODE

MODE is "estimating" (the total), "counting" (it), or "faceting": counting, with facets and copies folded.
"""
import json
import os
import sys
import time

import xapian

database, documents, queries, mode = sys.argv[1:]
STEMMERS = {"en": xapian.Stem("en"), "ru": xapian.Stem("ru")}
TITLE_WEIGHT = 3
TOP = 10
LABELS_SLOT = 0
COPY_KEY_SLOT = 1


def build():
    draft = xapian.WritableDatabase(database + ".draft", xapian.DB_CREATE_OR_OVERWRITE | xapian.DB_NO_SYNC)
    generator = xapian.TermGenerator()
    with open(documents, encoding="utf-8") as lines:
        for line in lines:
            fields = json.loads(line)
            document = xapian.Document()
            document.set_data(fields["url"] + "\n" + fields["title"])
            document.add_value(LABELS_SLOT, fields["labels"])
            document.add_value(COPY_KEY_SLOT, fields["copyKey"])
            generator.set_document(document)
            generator.set_stemmer(STEMMERS.get(fields["language"], STEMMERS["en"]))
            generator.index_text(fields["title"], TITLE_WEIGHT)
            generator.increase_termpos()
            generator.index_text(fields["text"])
            draft.add_document(document)
    draft.commit()
    draft.compact(database)


def stemmed(word):
    return b"Z" + STEMMERS["en" if word.isascii() else "ru"](word)


def query_of(kind, words):
    if kind == "phrase":
        return xapian.Query(xapian.Query.OP_PHRASE, words)
    operator = xapian.Query.OP_AND if kind == "all" else xapian.Query.OP_OR
    return xapian.Query(operator, [stemmed(word) for word in words])


def milliseconds(enquire, kind, words):
    start = time.process_time()
    if mode == "faceting":
        facets = xapian.ValueCountMatchSpy(LABELS_SLOT)
        enquire.clear_matchspies()
        enquire.add_matchspy(facets)
    enquire.set_query(query_of(kind, words))
    for hit in enquire.get_mset(0, TOP, check_at_least):
        hit.document.get_data()
    return (time.process_time() - start) * 1000


if not os.path.exists(database):
    build()
opened = xapian.Database(database)
enquire = xapian.Enquire(opened)
check_at_least = 0 if mode == "estimating" else opened.get_doccount()
if mode == "faceting":
    enquire.set_collapse_key(COPY_KEY_SLOT)
with open(queries, encoding="utf-8") as file:
    sets = json.load(file)
print(json.dumps([[milliseconds(enquire, each["kind"], words) for words in each["queries"]] for each in sets]))
