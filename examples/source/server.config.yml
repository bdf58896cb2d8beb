IndexedArea:
  - Name: notes
    Source: { Module: ./notes.mjs, Symbol: scan, Config: { team: it } }
    Access: Everyone
