"""Which inputs an audit tries. A bug here can only miss a fault."""
