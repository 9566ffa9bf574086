"""Persistent state: the ledger of records, and the state stores."""
