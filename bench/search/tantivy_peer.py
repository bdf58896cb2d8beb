"""Indexes the given text with tantivy, in one segment, and prints the CPU milliseconds of each query as JSON.

It takes the arguments of xapian_peer.py. With "estimating" it gives no total, and with "faceting" it folds no
copies, which it cannot do. Its phrases are of stems.
"""
import json
import os
import sys
import time

from tantivy import Document, Filter, Index, Occur, Query, SchemaBuilder, TextAnalyzerBuilder, Tokenizer

database, documents, queries, mode = sys.argv[1:]
TITLE_WEIGHT = 3
TOP = 10
HEAP_BYTES = 2_000_000_000
FACETS = {"labels": {"terms": {"field": "labels", "size": 1000}}}

stems = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.lowercase())
analyzer = stems.filter(Filter.stemmer("english")).filter(Filter.stemmer("russian")).build()
builder = SchemaBuilder()
builder.add_bytes_field("shown", stored=True)
builder.add_text_field("labels", fast=True, tokenizer_name="raw", index_option="basic")
builder.add_text_field("text", tokenizer_name="stems")
schema = builder.build()


def fill(index):
    writer = index.writer(HEAP_BYTES, num_threads=1)
    with open(documents, encoding="utf-8") as lines:
        for line in lines:
            fields = json.loads(line)
            document = Document(labels=fields["labels"], text=[fields["title"]] * TITLE_WEIGHT + [fields["text"]])
            document.add_bytes("shown", (fields["url"] + "\n" + fields["title"]).encode())
            writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
    index.reload()


def query_of(kind, words):
    terms = analyzer.analyze(" ".join(words))
    if kind == "phrase":
        return Query.phrase_query(schema, "text", terms)
    occur = Occur.Must if kind == "all" else Occur.Should
    return Query.boolean_query([(occur, Query.term_query(schema, "text", term, "freq")) for term in terms])


def milliseconds(searcher, kind, words):
    start = time.process_time()
    query = query_of(kind, words)
    for _, address in searcher.search(query, TOP, count=mode == "counting").hits:
        searcher.doc(address)
    if mode == "faceting":
        # The facets add up to the total.
        searcher.aggregate(query, FACETS)
    return (time.process_time() - start) * 1000


os.makedirs(database, exist_ok=True)
opened = Index(schema, database)
opened.register_tokenizer("stems", analyzer)
if opened.searcher().num_docs == 0:
    fill(opened)
with open(queries, encoding="utf-8") as file:
    sets = json.load(file)
reader = opened.searcher()
print(json.dumps([[milliseconds(reader, each["kind"], words) for words in each["queries"]] for each in sets]))
