"""The public loader of the model file."""

from pitchwire.analytics.model import Model

load_model = Model.load
