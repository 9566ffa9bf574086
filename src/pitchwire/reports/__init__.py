"""Reports: `content` computes what they say, and `html` renders it."""
