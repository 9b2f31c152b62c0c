"""The backend: answers the add-on's requests over ZeroMQ. It keeps nothing that a restart would lose."""
