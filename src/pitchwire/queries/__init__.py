"""The questions that span matches, each answered once, over files or over a store."""
