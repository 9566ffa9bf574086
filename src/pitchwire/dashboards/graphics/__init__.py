"""Broadcast graphics: the operator's state, the rows of every graphic, and their export."""
