"""Pure models. Nothing here knows of processors, channels or stores."""
