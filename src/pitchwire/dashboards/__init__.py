"""The gateway and its pages, the broadcast graphics, and the operator's overrides."""
