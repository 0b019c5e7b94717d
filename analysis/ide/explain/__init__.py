"""Text descriptions of facts and of their derivations."""
