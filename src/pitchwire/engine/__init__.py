"""The engine, which turns records into view updates. It has no clock and does no I/O itself."""

from pitchwire.engine.engine import Engine, EngineGroup
from pitchwire.engine.processor_registry import ProcessorRegistry

__all__ = ["Engine", "EngineGroup", "ProcessorRegistry"]
