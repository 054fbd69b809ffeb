"""Training the network of `sessionmcp.secrets.guessing` on the labelled cases."""
